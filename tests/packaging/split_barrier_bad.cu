// Even and odd warps wait at two different barriers. A test holds their lines to 29 and 32.
#include <cuvette/experiment.cuh>

struct split_barrier_bad : cuvette::experiment<split_barrier_bad> {
  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
  };
  dim3 blocksize() { return {32, 4}; }
  std::size_t gridsize(args a) { return a.out.size() / 128; }
  static args arguments(cuvette::workspace& memory, std::size_t n) {
    n = (n + 127) / 128 * 128;
    return {memory.input<float>("in", n), memory.output<float>("out", n)};
  }
  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = fmaxf(a.in[i], a.in[i ^ 32]);
  }
};

template <>
__global__ void f<split_barrier_bad>(split_barrier_bad::args a) {
  __shared__ float meta[4][32];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const std::size_t i = std::size_t{blockIdx.x} * 128 + y * 32 + x;
  meta[y][x] = a.in[i];
  __syncthreads();
  if (y % 2 == 0) {
    const float both = fmaxf(meta[y][x], meta[y + 1][x]);
    __syncthreads();
    meta[y][x] = meta[y + 1][x] = both;
  } else {
    __syncthreads();
  }
  __syncthreads();
  a.out[i] = meta[y][x];
}
