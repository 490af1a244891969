"""Existing kernels through `call`, over several sizes, held against a variant."""

import unittest

from by_path import ByPathTest
from command import Test, cuvette, has_toolkit, results

RIGHT = ["called/baseline", "called/overloaded", "called/deduced", "called/by_struct"]
SOUND = ["-a", "truth=none"]

TOGETHER = """
#include <cooperative_groups.h>
#include <cuvette/experiment.cuh>
#if CUVETTE_GPU
namespace cg = cooperative_groups;
__global__ void across_grid(int* out, int* staged) {
  if (threadIdx.x == 0) staged[blockIdx.x] = blockIdx.x;
  cg::this_grid().sync();
  if (threadIdx.x == 0) out[blockIdx.x] = staged[blockIdx.x ^ 1];
}
__global__ void across_cluster(int* out, int*) {
#if __CUDA_ARCH__ >= 900
  __shared__ int mine;
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) mine = blockIdx.x;
  cluster.sync();
  if (threadIdx.x == 0) out[blockIdx.x] = *cluster.map_shared_rank(&mine, cluster.block_rank() ^ 1);
  cluster.sync();
#endif
}
#else
__global__ void across_grid(int*, int*) {}
__global__ void across_cluster(int*, int*) {}
#endif
struct together : cuvette::experiment<together> {
  struct args { cuvette::span<int> out, staged; };
  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.output<int>("out", n), memory.scratch<int>("staged", n)};
  }
  static void reference(args a) { for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = i ^ 1; }
  static dim3 gridsize(args a) { return a.out.size(); }
  static cuvette::kernel_call call(args a) {
    return cuvette::kernel_call{across_grid, a.out, a.staged}.cooperative();
  }
  struct clustered {
    static cuvette::kernel_call call(args a) {
      return cuvette::kernel_call{across_cluster, a.out, a.staged}.cluster(4);
    }
  };
  using variants = cuvette::variants<clustered>;
};
"""


def shapes(run):
    return [(case["params"]["rows"], case["params"]["cols"]) for case in run.cases]


class Calls(Test):
    def test_plain_overloaded_and_template_kernels_take_a_block_size(self):
        run = self.succeeds(self.fixture(*RIGHT, "-a", "blocksize=32,96"))
        self.assertEqual([case["status"] for case in run.cases], ["ok"] * 8)
        for case in run.cases:
            self.assertEqual(case["launch"]["block"][0], case["params"]["blocksize"])
            if self.backend == "gpu":
                self.assertGreater(case["launch"]["registers"], 0)

    def test_an_argument_that_its_parameter_cannot_hold(self):
        case = self.fixture("called/bad_argument").cases[0]
        self.has_failed(case, "launch_error", "4294967296")

    def test_check_moves_every_size_in_few_cases(self):
        run = self.succeeds(self.fixture("called/baseline", command="check"))
        rows, cols = (set(values) for values in zip(*shapes(run), strict=True))
        self.assertLessEqual({1, 3, 31, 33, 40}, rows)
        self.assertLessEqual({4, 12, 32, 36, 100}, cols)
        self.assertEqual({value % 4 for value in cols}, {0})
        self.assertLess(len(run.cases), 30)

    def test_check_finds_what_square_and_round_sizes_hide(self):
        hidden = ["called/bad_steps", "called/bad_swap"]
        self.succeeds(self.fixture(*hidden, "-a", "rows,cols=(64,64)"))
        run = self.fixture(*hidden, command="check")
        failed = {case["variant"] for case in run.cases if case["status"] != "ok"}
        self.assertEqual(failed, {"bad_steps", "bad_swap"})

    def test_check_seeks_shapes_that_a_variant_takes(self):
        run = self.succeeds(self.fixture("called/tiled", command="check"))
        run.cases = [case for case in run.cases if case["status"] == "ok"]
        self.assertLessEqual({(48, 48), (96, 48), (48, 96)}, set(shapes(run)))

    def test_lockstep(self):
        steps = ["-a", "rows,cols=(8,12),(3,400),(8,4)"]
        run = self.succeeds(self.fixture("called/baseline", *steps))
        self.assertEqual(shapes(run), [(8, 12), (3, 400), (8, 4)])

    def test_tune_names_a_winner_for_each_problem(self):
        if self.backend != "gpu":
            self.skipTest("only a GPU's times are ranked")
        run = self.fixture(*RIGHT, "-a", "rows,cols=(65536,8),(8,65536)", command="tune")
        self.assertRegex(self.succeeds(run).out, r"called rows=8 cols=2\^16: overloaded ")
        self.assertRegex(run.out, r"called rows=2\^16 cols=8: (?!overloaded)")


class CallsOnGpu(Calls):
    backend = "gpu"


class Places(Test):
    def test_a_finding_names_the_line_in_the_included_file(self):
        words = ["called/bad_swap", "-a", "rows,cols=(4,64)"]
        finding = self.fixture(*words, command="check").cases[0]["findings"][0]
        self.assertRegex(f"{finding['file']}:{finding['line']}", r"fixtures/existing.cuh:(9|10)$")


class References(Test):
    def test_a_variant_is_the_truth_whether_or_not_it_is_chosen(self):
        cases = self.fixture("trusted", *SOUND).by_variant()
        self.assertEqual([cases[name]["status"] for name in ["baseline", "library"]], ["ok", "ok"])
        self.has_failed(cases["tripled"], "wrong", r"y\[0\] is wrong")
        self.has_failed(cases["freeloader"], "wrong", r"y\[0\]")
        self.succeeds(self.fixture("trusted/baseline", *SOUND))
        self.succeeds(self.fixture("trusted/baseline", *SOUND, command="check"))

    def test_the_host_stands_in_where_the_variant_cannot_run(self):
        cases = self.fixture("trusted", "-a", "truth=absent").by_variant()
        statuses = [cases[name]["status"] for name in ["baseline", "tripled", "library"]]
        self.assertEqual(statuses, ["wrong", "ok", "skipped"])

    def test_a_faulty_reference_is_named(self):
        for truth, cause in [("partial", "NaN"), ("stray", "input")]:
            case = self.fixture("trusted/baseline", "-a", f"truth={truth}").cases[0]
            self.has_failed(case, "wrong", f"reference variant 'library'.*{cause}")

    def test_a_baseline_is_run_and_recorded(self):
        run = self.succeeds(self.fixture("called/deduced", "--baseline", "by_struct"))
        self.assertEqual(set(run.by_variant()), {"deduced", "by_struct"})
        self.assertEqual(run.context["experiments"][0]["baseline"], "by_struct")
        if self.backend == "gpu":
            self.assertIn("speed-up over by_struct", run.out)
            compared = [name for name, case in run.by_variant().items() if "speedup" in case]
            self.assertEqual(compared, ["deduced"])
        unknown = cuvette("run", "called", "--baseline", "bystruct", suite="fixtures")
        self.refuses(unknown, "did you mean 'by_struct'")


class ReferencesOnGpu(References):
    backend = "gpu"


class WithoutAGpu(ByPathTest):
    def results(self, *words):
        options = {"cwd": self.folder, "env": self.environment()}
        return results("run", *words, "--backend", "cpu", "--no-predict", **options)

    def test_cooperative_and_clustered_launches_are_skipped(self):
        self.write("together.cu", TOGETHER)
        run = self.results("together.cu", "-a", "n=8")
        self.assertEqual([case["status"] for case in run.cases], ["skipped"] * 2)

    def test_a_reference_for_the_gpu_alone_checks_nothing_and_says_so(self):
        self.write(
            "lone.cu",
            """#include <cuvette/experiment.cuh>
            struct lone : cuvette::experiment<lone> {
              struct args { cuvette::span<int> y; };
              static args arguments(cuvette::workspace& m) { return {m.output<int>("y", 1)}; }
              __device__ static void kernel(args) {}
              struct vendor { static constexpr bool gpu_only = true; };
              using reference_variant = vendor;
            };""",
        )
        run = self.results("lone.cu", "--strict")
        self.assertEqual((run.status, run.cases[0]["status"]), (1, "unchecked"))
        self.assertIn("'vendor' cannot run here", run.out + run.err)


class TogetherOnGpu(ByPathTest):
    backend = "gpu"

    def test_cooperative_and_clustered_launches_and_their_limits(self):
        self.write("together.cu", TOGETHER)
        words = ["run", "together.cu", "-a", "n=64,66,2^20", "--no-predict"]
        run = results(*words, "--backend", self.backend, cwd=self.folder, env=self.environment())
        cases = {(case["variant"], case["params"]["n"]): case for case in run.cases}
        self.assertEqual(cases["baseline", 64]["status"], "ok")
        self.has_failed(cases["baseline", 2**20], "launch_error", "resident at once")
        self.has_failed(cases["clustered", 66], "launch_error", "does not divide the grid")
        if "compute capability 9.0" not in cases["clustered", 64]["message"]:
            self.assertEqual(cases["clustered", 64]["status"], "ok")


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class TogetherOnPtx(TogetherOnGpu):
    backend = "ptx"
