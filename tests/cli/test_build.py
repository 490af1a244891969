"""`build`, and what `run -v` shows of a launch."""

import json

from by_path import ByPathTest
from command import ROOT, has_toolkit

KERNELS = """// cuvette: --arch 86
namespace tiles {
template <int N> __global__ void __launch_bounds__(128) hoard(float* x) {
  __shared__ float s[N];
  s[threadIdx.x] = x[0];
  __syncthreads();
  x[1] = s[int(x[2])];
}
template __global__ void hoard<10240>(float*);
}
__global__ void twin(int* x) { *x = 1; }
__global__ void twin(float* x) { *x = 1; }
extern "C" __global__ void __launch_bounds__(1024, 1) f(volatile float* x) {
  float kept[100];
  _Pragma("unroll") for (int i = 0; i < 100; ++i) kept[i] = x[i];
  _Pragma("unroll") for (int i = 0; i < 100; ++i) x[i] = kept[99 - i];
}
int main() {}
"""

LADDER = """#include <cuvette/experiment.cuh>
template <int N> __global__ void step() {}
struct ladder : cuvette::experiment<ladder> {
  struct args {};
  static args arguments(cuvette::workspace&) { return {}; }
  static cuvette::kernel_call call(args) { return {step<1>}; }
  template <auto Kernel> struct rung {
    static cuvette::kernel_call call(args) { return {Kernel}; }
  };
  struct second : rung<step<2>> {};
  using variants = cuvette::variants<second>;
};
"""


class Build(ByPathTest):
    def setUp(self):
        super().setUp()
        if not has_toolkit():
            self.skipTest("no CUDA toolkit")
        self.write("plain.cu", KERNELS)

    def kernels(self, *words, status=0):
        run = self.cuvette("build", *words, "--json", "-")
        self.assertEqual(run.status, status, run.err)
        content = json.loads(run.out)
        return {(each["name"], each["architecture"]): each for each in content["kernels"]}, content

    def test_a_plain_file_for_several_architectures(self):
        kernels, _ = self.kernels("plain.cu", "--arch", "80,90a")
        names = ["f", "tiles::hoard<10240>", "twin(float*)", "twin(int*)"]
        self.assertEqual(list(kernels), [(n, a) for n in names for a in ["sm_80", "sm_90a"]])
        keys = ["static_shared_bytes", "blocksize", "blocksize_from", "occupancy", "limited_by"]
        for architecture, blocks in [("sm_80", 4), ("sm_90a", 5)]:
            hoard = kernels[names[1], architecture]
            expected = [40960, 128, "launch bounds", blocks / 16, "shared memory"]
            self.assertEqual([hoard[key] for key in keys], expected)
        twin = kernels["twin(int*)", "sm_80"]
        self.assertEqual([twin[key] for key in keys], [0, 256, "assumed", 1, "threads"])
        spilling = kernels["f", "sm_80"]
        self.assertEqual((spilling["registers"], spilling["occupancy"]), (64, 0.5))
        for key in ["spill_store_bytes", "spill_load_bytes", "stack_bytes"]:
            self.assertGreater(spilling[key], 100)
            self.assertEqual(twin[key], 0)

    def test_tags_made_from_one_template_draw_no_warning(self):
        self.write("ladder.cu", LADDER)
        run = self.succeeds(self.cuvette("build", "ladder.cu", "--arch", "80"))
        self.assertIn("step<2>", run.out)
        self.assertNotIn("warning", run.err)

    def test_a_broken_file_among_others(self):
        self.write("spät.cu", '\n__global__ void k() {\n  asm volatile("nonsense;");\n}')
        kernels, content = self.kernels("spät.cu", "plain.cu", "--blocksize", "32", status=1)
        self.assertEqual(kernels["twin(int*)", "sm_86"]["occupancy"], 16 / 48)
        self.assertEqual([(f["file"], f["line"]) for f in content["findings"]], [("spät.cu", 3)])

    def test_an_experiment_is_compiled_once_for_build_and_run(self):
        self.write("starter.cu", (ROOT / "apps/cli/starter.cu").read_text())
        table = self.succeeds(self.cuvette("build", "starter.cu", "--arch", "80")).out
        self.assertRegex(table, r"\nf<starter> +sm_80 +\d+ .* 100% +256 \(assumed\)")
        self.assertIn("\nf<starter, starter::optimized> ", table)
        listing = self.cuvette("list", "starter.cu", "--arch", "80", "--backend", "gpu")
        self.assertEqual(self.succeeds(listing).err, "")


class WithoutNvcc(ByPathTest):
    def test_it_says_what_is_missing(self):
        self.write("plain.cu", KERNELS)
        run = self.cuvette("build", "plain.cu", env={"CUVETTE_NVCC": "/bin/false"})
        self.refuses(run, "only nvcc can tell")
        self.refuses(self.cuvette("build", "copy"), "give the path of a .cu file")


class Launches(ByPathTest):
    def test_verbose_shows_them(self):
        self.write("starter.cu", (ROOT / "apps/cli/starter.cu").read_text())
        words = ["run", "starter.cu", "-a", "n=4096", "--no-predict", "--backend", self.backend]
        resources = r"\d+ +0 B +0 B +0 B +100%" if self.backend == "gpu" else "0 B"
        row = rf"starter +optimized +n=\S+ +4 +256 +{resources}\n"
        self.assertRegex(self.succeeds(self.cuvette(*words, "-v")).out, row)
        self.assertNotIn("grid", self.succeeds(self.cuvette(*words)).out)


class LaunchesOnGpu(Launches):
    backend = "gpu"
