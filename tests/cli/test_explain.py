"""explain, on a file with awkward text whose kernels have known faults."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from browser import BrowserTest
from command import Test, cuvette, has_gpu, has_toolkit, read_json

MARKUP = '</script><img src=x><!-- "data" /* scripts */'
SOURCE = f"""#include <cuvette/experiment.cuh>
#include "mixing.cuh"
struct tile : cuvette::experiment<tile> {{
  struct args {{
    cuvette::span<const float> in;
    cuvette::span<float> out;
  }};
  static args arguments(cuvette::workspace& memory, std::size_t n) {{
    n = cuvette::ceil_div(n, 1024) * 1024;
    return {{memory.input<float>("in", n), memory.output<float>("out", n)}};
  }}
  static void reference(args a) {{
    for (std::size_t i = 0; i < a.out.size(); ++i)
      a.out[i] = mixed(a.in[i / 1024 * 1024 + i % 32 * 32 + i / 32 % 32]);
  }}
  static int blocksize() {{ return 256; }}
  static dim3 gridsize(args a) {{ return a.out.size() / 1024; }}
  template <int Width>
  __device__ static void turn(const float* in, float* out) {{
    __shared__ float cells[32][Width];
    for (unsigned i = threadIdx.x; i < 1024; i += 256)
      cells[i / 32][i % 32] = in[blockIdx.x * 1024 + i];
    __syncthreads();
    for (unsigned i = threadIdx.x; i < 1024; i += 256) {{
\tconst float value = cells[i % 32][i / 32];  // \x1b[2J {MARKUP}
      out[blockIdx.x * 1024 + i] = mixed(value);
    }}
  }}
  __device__ static void kernel(args a) {{ turn<32>(a.in.data(), a.out.data()); }}
  struct padded {{
    __device__ static void kernel(args a) {{ turn<33>(a.in.data(), a.out.data()); }}
  }};
  using variants = cuvette::variants<padded>;
}};
"""
HEADER = "__host__ __device__ inline float mixed(float x) {\n  return 2 * x + 1;\n}\n"
CONFLICT = 1 + next(i for i, line in enumerate(SOURCE.splitlines()) if MARKUP in line)

# Lists the offsets of each function as nvdisasm does.
DISASSEMBLER = r"""#!/bin/sh
for name in $(grep -ao '\.text\._Z[A-Za-z0-9_]*' "$2"); do
  echo "$name:"
  printf '  /*%04x*/  MADE.UP R1, R2 ;\n' $(seq 0 16 4096)
done
"""

scratch = tempfile.TemporaryDirectory(prefix="cuvette test ")
HOME = Path(scratch.name)
(HOME / "tile.cu").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
(HOME / "mixing.cuh").write_text(HEADER)


def explain(*words, backend="ptx", env=None):
    """All tests share one cache, so that nvcc runs once."""
    env = {"CUVETTE_CACHE": str(HOME / "cache"), **(env or {})}
    return cuvette("explain", "tile.cu", "--backend", backend, *words, cwd=HOME, env=env)


def conflicting_line(case):
    [kernel] = case["kernels"]
    return next(e for e in kernel["lines"] if (e["file"], e["line"]) == ("tile.cu", CONFLICT))


class Explain(BrowserTest):
    def setUp(self):
        if not has_toolkit():
            self.skipTest("no CUDA toolkit")
        super().setUp()

    def test_the_costly_line_is_marked_and_accounts_for_the_difference(self):
        text = self.succeeds(explain()).out
        self.assertRegex(text, r"^Predicted for .*H200.*, not measured")
        self.assertRegex(text, rf"try +tile\.cu:{CONFLICT}: ")
        self.assertEqual(text.count(f"! {CONFLICT} "), 1)
        self.assertRegex(text, rf"32× +! {CONFLICT} +const float value = cells")
        self.assertRegex(text, r"padded against baseline\n.* faster.*\n +because .*wavefronts")
        self.assertNotRegex(text, "[\x1b\t\ufeff]")

    def test_json_has_the_same_and_agrees_with_predict(self):
        words = ["-a", "n=2^20", "--machine", "h100", "--cache", "warm", "--json", "-"]
        data = json.loads(self.succeeds(explain(*words)).out)
        self.assertEqual((data["format"], data["version"]), ("cuvette-explanation", 1))
        baseline, padded = map(conflicting_line, data["cases"])
        self.assertEqual((baseline["wavefronts"], padded["wavefronts"]), (2**20, 2**15))
        self.assertIn(MARKUP, baseline["source"])
        self.assertFalse({"ptx", "sass"} & set(baseline))
        [change] = data["differences"]
        self.assertIn("wavefronts", change["causes"][0]["figures"])

        cache = {"CUVETTE_CACHE": str(HOME / "cache")}
        run = cuvette("predict", HOME / "tile.cu", "--backend", "ptx", *words, env=cache)
        times = [case["time_ns"] for case in json.loads(self.succeeds(run).out)["cases"]]
        self.assertEqual([case["time_ns"] for case in data["cases"]], times)

    def with_disassembler(self, script):
        (self.folder / "nvdisasm").write_text(script)
        (self.folder / "nvdisasm").chmod(0o755)
        return {"PATH": f"{self.folder}:{os.environ['PATH']}"}

    def test_instructions_stand_beneath_their_line_with_mnemonics_if_nvdisasm_fails(self):
        words = ["--ptx", "--sass", "-a", "n=2^20"]
        run = self.succeeds(explain(*words, env=self.with_disassembler("#!/bin/sh\nexit 3")))
        beneath = run.out.split(f" {CONFLICT}  ")[1].split(f" {CONFLICT + 1}  ")[0]
        self.assertRegex(beneath, r"(?s)k +ptx +ld\.shared.*k +sass +[0-9a-f]{4}  LDS\n")
        self.assertEqual(run.err.count("nvdisasm' failed with status 3"), 1)

    def test_nvdisasm_gives_the_operands(self):
        run = self.succeeds(explain("--sass", env=self.with_disassembler(DISASSEMBLER)))
        self.assertRegex(run.out, r"sass +0010  MADE\.UP R1, R2\n")
        self.assertNotIn("mnemonics", run.err)
        self.assertNotRegex(run.out, " ptx ")

    def test_the_real_nvdisasm_agrees_on_the_offsets(self):
        if not shutil.which("nvdisasm"):
            self.skipTest("no nvdisasm")
        data = json.loads(self.succeeds(explain("--sass", "--json", "-")).out)
        code = [each["text"] for each in conflicting_line(data["cases"][0])["sass"]]
        self.assertRegex("\n".join(code), r"LDS R\d+, \[R")

    def test_the_page_has_every_case_loads_nothing_and_keeps_source_as_text(self):
        page = self.folder / "a.html"
        run = self.succeeds(explain("-a", "n[pow2]=[22:25]", "-o", page))
        self.assertIn("2 of 8 cases are shown in full", run.out)
        script = """const first = all('#cases details')[0];
            const before = all('.listing').length;
            first.open = true;
            first.dispatchEvent(new Event('toggle'));
            const marked = first.querySelector('.listing .bad').parentNode;
            return [rows('.overview tbody tr').length, before, all('.listing').length,
                marked.lastChild.textContent, getComputedStyle(marked).backgroundColor,
                texts('#differences dt'), all('[src], [href]').length,
                document.documentElement.scrollWidth - innerWidth]"""
        cases, before, after, source, shade, labels, links, overflow = self.ask_page(
            page, script, width=390
        )
        self.assertEqual((cases, before, after, links), (8, 2, 3, 0))
        self.assertIn(MARKUP, source)
        self.assertNotEqual(shade, "rgba(0, 0, 0, 0)")
        self.assertEqual(labels.count("because"), 4)
        self.assertLessEqual(overflow, 0)


class WithoutNvcc(Test):
    def test_the_cpu_backend_gives_the_terms_and_says_what_it_lacks(self):
        run = self.succeeds(cuvette("explain", "transpose", "--backend", "cpu"))
        self.assertRegex(run.out, r"limiter +L1/shared")
        self.assertRegex(run.out, r"try +\S*experiments/transpose.cu:\d+: 'out' is written")
        self.assertRegex(run.out, r"4.5× +! +\d+ +if \(x < a.columns\) a.out\[")
        self.assertIn("transpose/cublas n=2^26: skipped: needs a GPU", run.out)
        self.assertIn("instructions and registers are not known", run.err)

    def test_a_fault_is_told_and_fails(self):
        words = ["bounds/dynamic_shared_read<faulty>", "-a", "n=1001", "--backend", "cpu"]
        run = cuvette("explain", *words, "--json", self.folder / "a.json", suite="corpus")
        self.assertEqual(run.status, 1)
        self.assertIn("out-of-bounds read", run.out)
        self.assertEqual(read_json(self.folder / "a.json")["cases"][0]["kernels"], [])

    def test_bad_requests_are_refused(self):
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        for words, cause in [
            (["--backend", "gpu"], "no GPU can be used"),
            (["--backend", "cpu", "--sass"], "not under --backend cpu"),
            (["--backend", "cpu", "-a", "n=[1:2000]"], "1000 at most"),
            (["--json", "-", "-o", "-"], "two outputs"),
            (["-o", "copy.cu"], "source file"),
        ]:
            self.refuses(cuvette("explain", "copy", *words, env=hidden, cwd=self.folder), cause)


class OnGpu(Test):
    def test_measurements_stand_beside_the_prediction(self):
        if not has_gpu():
            self.skipTest("no GPU")
        run = self.succeeds(explain("--json", "-", backend="auto", env={"CUVETTE_EMULATION": ""}))
        self.assertRegex(run.err, r"\n  measured +[\d.]+ .s .* than predicted")
        self.assertRegex(run.err, r"padded against baseline\n.*\n  measured .* faster")
        for case in json.loads(run.out)["cases"]:
            self.assertEqual(case["measured"]["status"], "ok")
        if "counters cannot be read" not in run.err:
            self.assertRegex(run.err, r"\n  load sectors +[\d.]+M +[\d.]+M")
        self.assertNotIn("measured_context", json.loads(explain("--json", "-").out))
