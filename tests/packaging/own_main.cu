// A user's program: dynamic shared memory, for_each, an experiment's run(), and run_case.

#include <cuvette/experiment.cuh>
#include <cuvette/for_each.cuh>
#include <cuvette/run_case.hpp>

struct mirror : cuvette::experiment<mirror> {
  struct args {
    cuvette::span<const int> in;
    cuvette::span<int> out;
  };
  static args arguments(cuvette::workspace& memory) {
    return {memory.input<int>("in", 64), memory.output<int>("out", 64)};
  }
  static int blocksize() { return 64; }
  static int shared_bytes() { return 64 * sizeof(int); }
  static void reference(args a) {
    for (int i = 0; i < 64; ++i) a.out[i] = a.in[63 - i];
  }
};

template <>
__global__ void f<mirror>(mirror::args a) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = a.in[threadIdx.x];
  __syncthreads();
  a.out[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() try {
  cuvette::buffer<int> values(8);
  cuvette::for_each(
      {8}, {}, [] __device__(std::int64_t i, cuvette::span<int> to) { to[i] = 1; }, values.view());
  mirror().run();
  if (!cuvette::run_case({"copy", "optimized", {"n=7"}}).ok()) return 1;
  std::puts("verified");
} catch (const std::exception& cause) {
  std::puts(cause.what());
  return 1;
}
