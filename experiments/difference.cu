// A stencil with wide loads: four outputs need six inputs, which two aligned loads bring.

#include <cuvette/experiment.cuh>

struct difference : cuvette::experiment<difference> {
  static constexpr auto description = "Central difference of a 1-D array";

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
  };

  struct optimized {
    static constexpr int items_per_thread = 4;
  };
  using variants = cuvette::variants<optimized>;

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n + 2), memory.output<float>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[i + 2] - a.in[i];
  }
};

template <>
__global__ void f<difference>(difference::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.out.size()) a.out[i] = a.in[i + 2] - a.in[i];
}

template <>
__global__ void f<difference, difference::optimized>(difference::args a) {
  const std::size_t i = cuvette::thread_index();
  if (4 * i + 4 <= a.out.size()) {
    const float4 own = a.in.as<float4>()[i];
    const float2 next = a.in.as<float2>()[2 * i + 2];
    a.out.as<float4>()[i] = {own.z - own.x, own.w - own.y, next.x - own.z, next.y - own.w};
  } else {
    for (std::size_t j = 4 * i; j < a.out.size(); ++j) a.out[j] = a.in[j + 2] - a.in[j];
  }
}
