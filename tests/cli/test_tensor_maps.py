"""What make_tensor_map takes and refuses."""

import unittest

from command import Test, cuvette, has_toolkit, results

# A span and its tiling, and what the error must say.
TILINGS = {
    "sound": ("x, {.size = {8, 6}, .box = {4, 2}}", None),
    "padded": ("x, {.size = {5, 2, 3}, .box = {8, 1, 1}, .strides = {8}}", None),
    "no_box": ("x, {.size = {8, 6}, .box = {4}}", r"box\[1\] is 0, but must be 1 to 256"),
    "no_size": ("x, {.size = {8}, .box = {4, 2}}", r"size\[1\] is 0"),
    "offset": ("x.subspan(1, 8), {.size = {8}, .box = {4}}", "starts 4 bytes past"),
    "narrow": ("x, {.size = {8}, .box = {3}}", "box has 12 bytes, but needs a multiple of 16"),
    "wide": (
        "x, {.size = {48}, .box = {32}, .swizzle = CU_TENSOR_MAP_SWIZZLE_64B}",
        "box has 128 bytes, but its swizzle spans 64",
    ),
    "ragged": ("x, {.size = {6, 8}, .box = {4, 2}}", "steps 24 bytes along dimension 1"),
    "large": ("x, {.size = {8, 7}, .box = {4, 2}}", "covers 56 elements, but its span has 48"),
}
MAPS = """
#include <cuvette/experiment.cuh>
#include <cuvette/tensor_map.cuh>

struct maps : cuvette::experiment<maps> {
  static constexpr cuvette::architecture needs{"90"};
  struct args { cuvette::span<const float> x; };
  static args arguments(cuvette::workspace& m, std::size_t) { return {m.input<float>("x", 48)}; }
  __device__ static void kernel(args) {}
  %s
  using variants = cuvette::variants<%s>;
};
"""
MAKER = """struct %s { static void run(args a, cuvette::stream_view) {
  const auto x = a.x; cuvette::make_tensor_map(%s); } };"""


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class TensorMaps(Test):
    def test_a_bad_one_is_refused_with_its_rule(self):
        source = self.folder / "maps.cu"
        makers = "\n".join(MAKER % (name, words) for name, (words, _) in TILINGS.items())
        source.write_text(MAPS % (makers, ", ".join(TILINGS)))
        words = ["check", source, "-a", "n=1", "--backend", "ptx", "--arch", "90"]
        cases = results(*words, env={"CUVETTE_CACHE": str(self.folder / "cache")}).by_variant()
        for name, (_, pattern) in TILINGS.items():
            with self.subTest(name):
                if pattern is None:
                    self.assertEqual(cases[name]["status"], "unchecked", cases[name])
                else:
                    self.has_failed(cases[name], "crashed", pattern)

    def test_gemm_with_boxes_larger_than_its_matrices_and_with_whole_tiles(self):
        if "gemm" not in cuvette("list", "--backend", "ptx").out:
            self.skipTest("no cuBLAS")
        run = self.succeeds(results("check", "gemm", "-a", "n=64,2^16", "--backend", "ptx"))
        for case in run.cases:
            if case["status"] != "ok":
                self.assertEqual(case["skipped_because"], "needs_architecture", case)
