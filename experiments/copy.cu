// Four bytes a thread cannot keep DRAM busy, and sixteen can. A host variant, the runtime's own
// copy, is the yardstick.

#include <cuvette/experiment.cuh>

struct copy : cuvette::experiment<copy> {
  static constexpr auto description = "Copy of a 1-D array";

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
  };

  struct optimized {
    static constexpr int items_per_thread = 4;
  };

  struct runtime_copy {
    static constexpr auto name = "memcpy";
    static void run(args a, cuvette::stream_view stream) {
      cuvette::copy_async(a.in, a.out, stream);
    }
  };

  using variants = cuvette::variants<optimized, runtime_copy>;

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n), memory.output<float>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[i];
  }
};

template <>
__global__ void f<copy>(copy::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.out.size()) a.out[i] = a.in[i];
}

template <>
__global__ void f<copy, copy::optimized>(copy::args a) {
  const std::size_t i = cuvette::thread_index();
  if (4 * i + 4 <= a.out.size()) {
    a.out.as<float4>()[i] = a.in.as<float4>()[i];
  } else {
    for (std::size_t j = 4 * i; j < a.out.size(); ++j) a.out[j] = a.in[j];
  }
}
