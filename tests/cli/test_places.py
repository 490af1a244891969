"""Messages and findings lead to the line, from whichever folder the command runs."""

import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from command import CUVETTE, ROOT, Test, cuvette, execute, read_json, results

HEADER = "lib: v2/the kernels.cuh"
KERNELS = """\
__device__ inline void share(float* out) {
  __shared__ float slot;
  slot = threadIdx.x;
  if (cuvette::thread_index() == 0) out[0] = 1;
}
__device__ inline void insist(bool holds) { assert(holds); }
"""
EXPERIMENT = f"""\
#include <cuvette/experiment.cuh>
#include "../{HEADER}"
struct faults : cuvette::experiment<faults> {{
  struct args {{ cuvette::span<float> out; }};
  static args arguments(cuvette::workspace& memory, std::size_t) {{
    return {{memory.output<float>("out", 1)}};
  }}
  static void reference(args a) {{ a.out[0] = 1; }}
  struct racing {{ __device__ static void kernel(args a) {{ share(a.out.data()); }} }};
  struct asserting {{ __device__ static void kernel(args) {{ insist(false); }} }};
  struct straying {{ __device__ static void kernel(args a) {{ a.out.data()[4] = 1; }} }};
  using variants = cuvette::variants<racing, asserting, straying>;
}};
template <> __global__ void f<faults>(faults::args) {{}}
"""
PLACES = {
    "baseline": ("wrong result", "kernels/faults.cu", 14),
    "racing": ("data race", HEADER, 3),
    "asserting": ("failed assertion", HEADER, 6),
    "straying": ("out-of-bounds access", "kernels/faults.cu", 11),
}


class Places(Test):
    """They share one project and its cache, so that the worker is built once."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="cuvette test ")
        cls.addClassCleanup(folder.cleanup)
        cls.top = Path(folder.name).resolve()
        cls.cache = {"CUVETTE_CACHE": str(cls.top / "cache")}
        for name, text in {HEADER: KERNELS, "kernels/faults.cu": EXPERIMENT}.items():
            (cls.top / name).parent.mkdir()
            (cls.top / name).write_text(text)

    def test_a_path_is_relative_within_the_working_folder_and_else_absolute(self):
        words = ["check", self.top / "kernels/faults.cu", "-a", "n=64", "--backend", "cpu"]
        for cwd in [self.top, self.top / "kernels", self.folder]:
            run = results(*words, cwd=cwd, env=self.cache)
            if cwd != self.top:
                self.assertNotIn("building", run.err)
            for variant, case in run.by_variant().items():
                kind, name, line = PLACES[variant]
                file = self.top / name
                path = str(file.relative_to(cwd) if file.is_relative_to(cwd) else file)
                finding = {"kind": kind, "file": path, "line": line, "message": case["message"]}
                self.assertEqual(case["findings"], [finding | {"accepted": False}])
                if variant != "baseline":
                    self.assertRegex(case["message"], rf" at {re.escape(path)}:{line}\b")
            self.assertEqual(len(run.cases), len(PLACES))

    def test_predict_names_the_line_too(self):
        words = ["predict", "kernels/faults.cu", "faults/straying", "--junit", "-"]
        run = cuvette(*words, cwd=self.top, env=self.cache)
        failure = ElementTree.fromstring(run.out).find(".//failure")
        self.assertRegex(failure.text, "^kernels/faults.cu:11: error: .* at kernels/faults.cu:11$")

    def test_strict_reaches_the_exports(self):
        words = ["check", "matmul/cublas", "--backend", "cpu", "--strict", "--junit", "-"]
        failure = ElementTree.fromstring(cuvette(*words).out).find(".//failure")
        self.assertIn("nothing was checked", failure.get("message"))

    def test_the_manuals_workflow_annotates_each_fault_once(self):
        manual = (ROOT / "docs/ci.md").read_text()
        (arguments,) = re.findall(r"run: \S*/cuvette (check .*)", manual)
        (uploaded,) = re.findall(r"sarif_file: (\S+)", manual)
        run = execute(["bash", "-c", f'"$0" {arguments}', CUVETTE], self.cache, self.top)
        self.assertEqual(run.status, 1, run.err)
        found = []
        for result in read_json(self.top / uploaded)["runs"][0]["results"]:
            where = result["locations"][0]["physicalLocation"]
            found += [
                (result["ruleId"], where["artifactLocation"]["uri"], where["region"]["startLine"])
            ]
            self.assertGreater(result["occurrenceCount"], 1)
        expected = [
            ("data-race", "lib%3A%20v2/the%20kernels.cuh", 3),
            ("failed-assertion", "lib%3A%20v2/the%20kernels.cuh", 6),
            ("out-of-bounds-access", "kernels/faults.cu", 11),
            ("wrong-result", "kernels/faults.cu", 14),
        ]
        self.assertEqual(sorted(found), expected)
