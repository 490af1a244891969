// Its reference calls a closed library wherever nvcc compiles it.
#include <cuvette/experiment.cuh>

extern "C" int cufftGetVersion(int* version);

struct closed_reference : cuvette::experiment<closed_reference> {
  struct args {
    cuvette::span<int> out;
  };
  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.output<int>("out", n)};
  }
  static void reference(args a) {
#if CUVETTE_GPU
    cufftGetVersion(a.out.data());
#endif
    for (int& each : a.out) each = 1;
  }
  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.out.size()) a.out[cuvette::thread_index()] = 1;
  }
};
