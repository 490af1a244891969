// One step of the Adam optimizer, with weight decay, on n parameters.

#include <cuvette/experiment.cuh>

struct adam : cuvette::experiment<adam> {
  static constexpr auto description = "Updates n parameters and their moments";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 12000000, .cpu = 2000};

  struct args {
    cuvette::span<const float> gradient;
    cuvette::span<float> weight;
    cuvette::span<float> mean;
    cuvette::span<float> square;

    __host__ __device__ void update(std::size_t i) const {
      const float g = gradient[i];
      const float m = 0.9F * mean[i] + 0.1F * g;
      const float v = 0.999F * square[i] + 0.001F * g * g;
      weight[i] -= 1e-3F * (m / (sqrtf(v) + 1e-8F) + 0.01F * weight[i]);
      mean[i] = m;
      square[i] = v;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("gradient", n, cuvette::uniform{-1, 1}),
            memory.inout<float>("weight", n, cuvette::uniform{-1, 1}),
            memory.inout<float>("mean", n, cuvette::uniform{-1, 1}),
            memory.inout<float>("square", n, cuvette::uniform{0.1, 1})};
  }

  static double flops(const args& a) { return 14.0 * static_cast<double>(a.weight.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-5}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.weight.size(); ++i) a.update(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.weight.size()) a.update(i);
  }
};
