// Three copies of a memory-bound kernel, noisy as such kernels are. Two are the same, and the
// third moves 1 % more data. The trial only makes each run a new problem.

#include <cuvette/experiment.cuh>

struct rivals : cuvette::experiment<rivals> {
  struct params {
    std::size_t n = 40'000'000;
    int trial = 0;
  };

  struct args {
    cuvette::span<float4> from;
    cuvette::span<float4> to;
    std::size_t count;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t room = p.n / 4 + p.n / 400;
    return {memory.scratch<float4>("from", room), memory.scratch<float4>("to", room), p.n / 4};
  }

  static std::size_t gridsize(const args& a, dim3 block) {
    return cuvette::ceil_div(a.count, block.x);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.to.size()) a.to[i] = a.from[i];
  }

  struct identical {};
  struct one_percent_more {
    static std::size_t gridsize(const args& a, dim3 block) {
      return cuvette::ceil_div(a.to.size(), block.x);
    }
  };
  using variants = cuvette::variants<identical, one_percent_more>;
};
