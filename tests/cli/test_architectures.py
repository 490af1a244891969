"""Variants that need some architecture."""

import unittest

from command import Test, has_toolkit, results

NEEDY = """
#include <cuvette/experiment.cuh>

struct needy : cuvette::experiment<needy> {
  struct args { cuvette::span<unsigned> out; };
  static args arguments(cuvette::workspace& m, std::size_t) {
    return {m.output<unsigned>("out", 32)};
  }
  static void reference(args a) { for (unsigned& each : a.out) each = 32; }
  static int blocksize() { return 32; }
  static int gridsize() { return 1; }
  __device__ static void kernel(args a) { a.out[threadIdx.x] = 32; }

  struct ampere {
    static constexpr cuvette::architecture needs{"80"};
    __device__ static void kernel(args a) {
      asm("redux.sync.add.u32 %0, 1, -1;" : "=r"(a.out[threadIdx.x]));
    }
  };
  struct hopper {
    static constexpr cuvette::architecture needs{"90a"};
    __device__ static void kernel(args a) { a.out[threadIdx.x] = 32; }
  };
  struct older_helper {
    static constexpr int needs = 32;
    __device__ static void kernel(args a) { a.out[threadIdx.x] = needs; }
  };
  using variants = cuvette::variants<ampere, hopper, older_helper>;
  using reference_variant = hopper;
};
"""


class OnFile(Test):
    def skips(self, *options):
        source = self.folder / "needy.cu"
        source.write_text(NEEDY)
        words = ["check", source, "-a", "n=32", "--backend", self.backend, *options]
        run = self.succeeds(results(*words, env={"CUVETTE_CACHE": str(self.folder / "cache")}))
        cases = run.by_variant()
        self.assertLessEqual({case["status"] for case in cases.values()}, {"ok", "skipped"})
        skipped = {name: case for name, case in cases.items() if case["status"] == "skipped"}
        for case in skipped.values():
            self.assertIn(case["message"], run.out)
        return {
            name: (case["skipped_because"], case["message"].split(";")[0])
            for name, case in skipped.items()
        }


class OnCpu(OnFile):
    def test_any_need_is_one_of_a_gpu(self):
        reason = ("needs_gpu", "needs a GPU")
        self.assertEqual(self.skips(), {"ampere": reason, "hopper": reason})


@unittest.skipUnless(has_toolkit(), "no CUDA toolkit")
class OnPtx(OnFile):
    backend = "ptx"

    def test_what_was_compiled_for_an_older_architecture_is_skipped(self):
        cause = "needs_architecture"
        self.assertEqual(
            self.skips("--arch", "75"),
            {
                "ampere": (cause, "needs sm_80 or later, but was compiled for sm_75"),
                "hopper": (cause, "needs sm_90a, but was compiled for sm_75"),
            },
        )

    def test_the_suffix_counts(self):
        self.assertEqual(self.skips("--arch", "75,90a"), {})
        self.assertEqual(
            self.skips("--arch", "90"),
            {"hopper": ("needs_architecture", "needs sm_90a, but was compiled for sm_90")},
        )


class OnGpu(OnFile):
    backend = "gpu"

    def test_the_image_that_the_driver_loads_decides(self):
        skipped = self.skips("--arch", "75", "--sanitizer", "none")
        self.assertEqual(set(skipped), {"ampere", "hopper"})
        self.assertRegex(skipped["ampere"][1], "but (was compiled for|this GPU is) sm_75")
