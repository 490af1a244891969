// Discounted returns for reinforcement learning: sums backwards along n episodes of 128 rewards.

#include <cuvette/experiment.cuh>

struct discount : cuvette::experiment<discount> {
  static constexpr auto description = "Returns along n episodes";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 20000, .cpu = 40};

  struct args {
    cuvette::span<const float> rewards;
    cuvette::span<float> returns;

    __host__ __device__ void episode(std::size_t i) const {
      float sum = 0;
      for (int t = 127; t >= 0; --t) {
        sum = rewards[128 * i + t] + 0.99F * sum;
        returns[128 * i + t] = sum;
      }
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("rewards", 128 * n, cuvette::uniform{-1, 1}),
            memory.output<float>("returns", 128 * n)};
  }

  static double flops(const args& a) { return 2.0 * static_cast<double>(a.returns.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-3}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.returns.size() / 128; ++i) a.episode(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.returns.size() / 128) a.episode(i);
  }

  // A warp has an episode, and takes 32 steps at a time.
  struct warp {
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) { return dim3((a.returns.size() + 511) / 512); }

    __device__ static void kernel(args a) {
      const std::size_t first = cuvette::thread_index() / 32 * 128;
      if (first >= a.returns.size()) return;
      const int lane = threadIdx.x % 32;
      float carry = 0;
      for (int t = 96 + lane; t >= 0; t -= 32) {
        float sum = a.rewards[first + t] + (lane == 31 ? 0.99F * carry : 0);
        float factor = 0.99F;
        for (int d = 1; d < 32; d *= 2) {
          const float later = __shfl_down_sync(~0U, sum, d);
          if (lane + d < 32) sum += factor * later;
          factor *= factor;
        }
        a.returns[first + t] = sum;
        carry = __shfl_sync(~0U, sum, 0);
      }
    }
  };

  using variants = cuvette::variants<warp>;
};
