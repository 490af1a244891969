// Shared memory's bandwidth: n threads each read 4 bytes 1024 times, without conflicts.

#include <cuvette/experiment.cuh>

struct banks : cuvette::experiment<banks> {
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 22, .cpu = 256};
  static constexpr unsigned reads = 1024;

  struct args {
    cuvette::span<unsigned> sums;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.output<unsigned>("sums", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.sums.size(); ++i) a.sums[i] = i % 256 * reads;
  }

  static std::size_t bytes_moved(const args& a) { return a.sums.size_bytes() * reads; }
  static int blocksize() { return 256; }

  __device__ static void kernel(args a) {
    __shared__ volatile unsigned words[256];
    words[threadIdx.x] = threadIdx.x;
    unsigned sum = 0;
#pragma unroll 32
    for (unsigned k = 0; k < reads; ++k) sum += words[threadIdx.x];
    if (cuvette::thread_index() < a.sums.size()) a.sums[cuvette::thread_index()] = sum;
  }
};
