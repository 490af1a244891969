// 'cuvette run starter.cu' verifies and times this file, 'check' looks for races and stray
// accesses, and 'predict' tells what limits it.

#include <cuvette/experiment.cuh>

struct starter : cuvette::experiment<starter> {
  static constexpr auto description = "Squares each element";

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
  };

  struct optimized {
    static constexpr int items_per_thread = 4;
  };
  using variants = cuvette::variants<optimized>;

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n), memory.output<float>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[i] * a.in[i];
  }
};

template <>
__global__ void f<starter>(starter::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.out.size()) a.out[i] = a.in[i] * a.in[i];
}

template <>
__global__ void f<starter, starter::optimized>(starter::args a) {
  const std::size_t i = cuvette::thread_index();
  if (4 * i + 4 <= a.out.size()) {
    const float4 v = a.in.as<float4>()[i];
    a.out.as<float4>()[i] = {v.x * v.x, v.y * v.y, v.z * v.z, v.w * v.w};
  } else {
    for (std::size_t j = 4 * i; j < a.out.size(); ++j) a.out[j] = a.in[j] * a.in[j];
  }
}
