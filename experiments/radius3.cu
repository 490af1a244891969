// A wider stencil costs no more than a copy: neighbours overlap in cache, so DRAM sees each value
// once. The kernels and the reference share the formula as a __host__ __device__ function.

#include <cuvette/experiment.cuh>

struct radius3 : cuvette::experiment<radius3> {
  static constexpr auto description = "Weighted mean of the neighbours i-3 to i+3 of a 1-D array";

  struct args {
    cuvette::span<const float> in;  // three more at each end
    cuvette::span<float> out;
  };

  struct optimized {
    static constexpr int items_per_thread = 4;
  };
  using variants = cuvette::variants<optimized>;

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n + 6), memory.output<float>("out", n)};
  }

  static std::size_t flops(const args& a) { return 10 * a.out.size(); }

  __host__ __device__ static float smooth(const float* v) {
    return (v[0] + v[6] + 2 * (v[1] + v[5]) + 3 * (v[2] + v[4]) + 4 * v[3]) / 16;
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = smooth(&a.in[i]);
  }
};

template <>
__global__ void f<radius3>(radius3::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.out.size()) a.out[i] = radius3::smooth(&a.in[i]);
}

template <>
__global__ void f<radius3, radius3::optimized>(radius3::args a) {
  const std::size_t i = cuvette::thread_index();
  if (4 * i + 4 <= a.out.size()) {
    const float4 p = a.in.as<float4>()[i];
    const float4 q = a.in.as<float4>()[i + 1];
    const float2 r = a.in.as<float2>()[2 * i + 4];
    const float v[] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w, r.x, r.y};
    a.out.as<float4>()[i] = {radius3::smooth(v), radius3::smooth(v + 1), radius3::smooth(v + 2),
                             radius3::smooth(v + 3)};
  } else {
    for (std::size_t j = 4 * i; j < a.out.size(); ++j) a.out[j] = radius3::smooth(&a.in[j]);
  }
}
