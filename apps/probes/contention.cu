// How fast atomics on one address follow each other: n blocks, each with one of them on a float, or
// with 32 on an integer.

#include <cuvette/experiment.cuh>

struct contention : cuvette::experiment<contention> {
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 18, .cpu = 64};

  struct args {
    cuvette::span<float> total;
    cuvette::span<unsigned> count;
    std::size_t blocks;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.accumulator<float>("total", 1), memory.scratch<unsigned>("count", 1), n};
  }

  static void reference(args a) { a.total[0] = static_cast<float>(a.blocks); }
  static int blocksize() { return 1; }
  __device__ static void kernel(args a) { atomicAdd(a.total.data(), 1); }

  struct integers {
    static constexpr bool timing_only = true;

    __device__ static void kernel(args a) {
      for (int k = 0; k < 32; ++k) atomicAdd(a.count.data(), 1U);
    }
  };

  using variants = cuvette::variants<integers>;
};
