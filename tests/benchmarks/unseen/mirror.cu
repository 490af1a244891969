#include <cuvette/experiment.cuh>

struct mirror : cuvette::experiment<mirror> {
  static constexpr auto description = "Reverses an array, directly and through shared memory";

  struct args {
    cuvette::span<const int> in;
    cuvette::span<int> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<int>("in", n), memory.output<int>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[a.in.size() - 1 - i];
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = a.in[a.in.size() - 1 - i];
  }

  struct staged {
    static std::size_t shared_bytes(const args&, dim3 block) { return block.x * sizeof(int); }
    __device__ static void kernel(args a) {
      extern __shared__ int tile[];
      const unsigned opposite = blockDim.x - 1 - threadIdx.x;
      const std::size_t fetched_for = std::size_t{blockIdx.x} * blockDim.x + opposite;
      if (fetched_for < a.in.size()) tile[opposite] = a.in[a.in.size() - 1 - fetched_for];
      __syncthreads();
      const std::size_t i = cuvette::thread_index();
      if (i < a.out.size()) a.out[i] = tile[threadIdx.x];
    }
  };

  using variants = cuvette::variants<staged>;
};
