// Prices n American puts by backward induction on Cox-Ross-Rubinstein trees.

#include <cuvette/experiment.cuh>

struct binomial : cuvette::experiment<binomial> {
  static constexpr auto description = "Prices n American options on trees";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 50000, .cpu = 300};
  static constexpr int leaves = 128;
  static constexpr int steps = leaves - 1;

  struct args {
    cuvette::span<const float> strike;  ///< for a spot price of 100
    cuvette::span<const float> years;
    cuvette::span<const float> sigma;
    cuvette::span<float> price;
  };

  struct tree {
    float jump;  ///< the logarithm of `up`
    float up;
    float rise;  ///< discounted probability, as is `fall`
    float fall;

    __host__ __device__ float leaf(int j) const {
      return 100 * expf(jump * static_cast<float>(2 * j - steps));
    }
  };

  __host__ __device__ static tree plant(args a, std::size_t i) {
    const float dt = a.years[i] / steps;
    const float jump = a.sigma[i] * sqrtf(dt);
    const float up = expf(jump);
    const float growth = expf(0.04F * dt);
    const float chance = (growth - 1 / up) / (up - 1 / up);
    return {jump, up, chance / growth, (1 - chance) / growth};
  }

  __host__ __device__ static float induct(args a, std::size_t i) {
    const tree t = plant(a, i);
    const float strike = a.strike[i];
    float value[leaves];
    for (int j = 0; j < leaves; ++j) value[j] = fmaxf(strike - t.leaf(j), 0.0F);
    float lowest = t.leaf(0);
    for (int nodes = steps; nodes > 0; --nodes) {
      lowest *= t.up;
      float spot = lowest;
      for (int j = 0; j < nodes; ++j) {
        const float held = t.fall * value[j] + t.rise * value[j + 1];
        value[j] = held > strike - spot ? held : strike - spot;
        spot *= t.up * t.up;
      }
    }
    return value[0];
  }

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("strike", n, cuvette::uniform{80, 120}),
            memory.input<float>("years", n, cuvette::uniform{0.25, 2}),
            memory.input<float>("sigma", n, cuvette::uniform{0.15, 0.5}),
            memory.output<float>("price", n)};
  }

  static cuvette::tolerance tolerance() { return {.absolute = 0.02}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.price.size(); ++i) a.price[i] = induct(a, i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.price.size()) a.price[i] = induct(a, i);
  }

  // A warp takes an option, and each lane keeps four neighbouring nodes in registers.
  struct shuffled {
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) { return dim3((a.price.size() + 3) / 4); }

    __device__ static void kernel(args a) {
      const std::size_t i = cuvette::thread_index() / 32;
      if (i >= a.price.size()) return;
      const int lane = threadIdx.x % 32;
      const tree t = plant(a, i);
      const float strike = a.strike[i];
      float spot[4];
      float value[5];
      for (int k = 0; k < 4; ++k) {
        spot[k] = t.leaf(4 * lane + k);
        value[k] = fmaxf(strike - spot[k], 0.0F);
      }
      for (int step = 0; step < steps; ++step) {
        value[4] = __shfl_down_sync(~0U, value[0], 1);
        for (int k = 0; k < 4; ++k) {
          spot[k] *= t.up;
          value[k] = fmaxf(t.fall * value[k] + t.rise * value[k + 1], strike - spot[k]);
        }
      }
      if (lane == 0) a.price[i] = value[0];
    }
  };

  using variants = cuvette::variants<shuffled>;
};
