// Monte Carlo paths for an Asian option: the mean of a share's price over 252 days, on n paths.

#include <cuvette/experiment.cuh>

struct asian : cuvette::experiment<asian> {
  static constexpr auto description = "Mean prices along n random paths";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 500000, .cpu = 300};
  static constexpr int days = 252;
  static constexpr float drift = 1e-4F;
  static constexpr float spread = 0.015F;

  struct args {
    cuvette::span<const std::uint32_t> seeds;
    cuvette::span<float> means;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<std::uint32_t>("seeds", n), memory.output<float>("means", n)};
  }

  static cuvette::tolerance tolerance() { return {.relative = 2e-3}; }

  /// A xorshift generator's next number, strictly between zero and one.
  __host__ __device__ static float draw(std::uint32_t& state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (static_cast<float>(state >> 12) + 0.5F) * 0x1p-20F;
  }

  __host__ __device__ static float path(std::uint32_t state) {
    float price = 100;
    float sum = 0;
    for (int day = 0; day < days; day += 2) {
      const float radius = spread * sqrtf(-2 * logf(draw(state)));
      const float angle = 6.2831853F * (draw(state) - 0.5F);
      price *= expf(drift + radius * cosf(angle));
      sum += price;
      price *= expf(drift + radius * sinf(angle));
      sum += price;
    }
    return sum / days;
  }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.means.size(); i += 1 + a.means.size() / 2000) {
      if (!(fabsf(a.means[i] / path(a.seeds[i] | 1) - 1) < 2e-3F)) return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.means.size()) a.means[i] = path(a.seeds[i] | 1);
  }

  struct intrinsics {
    __device__ static void kernel(args a) {
      const std::size_t i = cuvette::thread_index();
      if (i >= a.means.size()) return;
      std::uint32_t state = a.seeds[i] | 1;
      float price = 100;
      float sum = 0;
      for (int day = 0; day < days; day += 2) {
        const float square = fmaxf(-2 * __logf(draw(state)), 1e-12F);
        const float radius = spread * square * rsqrtf(square);
        const float angle = 6.2831853F * (draw(state) - 0.5F);
        price *= __expf(drift + radius * __cosf(angle));
        sum += price;
        price *= __expf(drift + radius * __sinf(angle));
        sum += price;
      }
      a.means[i] = sum / days;
    }
  };

  using variants = cuvette::variants<intrinsics>;
};
