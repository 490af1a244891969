// How long a block lives on a full GPU: each thread waits for `rounds` loads of 4 bytes, one after
// another, and passes `barriers` barriers with an exchange through shared memory at each.

#include <cuvette/experiment.cuh>

struct waiting : cuvette::experiment<waiting> {
  struct params {
    std::size_t n = std::size_t{1} << 26;  // a multiple of the block size and the rounds
    unsigned rounds = 1;
    unsigned barriers = 0;
  };

  struct args {
    cuvette::span<unsigned> from;
    cuvette::span<unsigned> to;
    params p;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.scratch<unsigned>("from", p.n), memory.scratch<unsigned>("to", p.n), p};
  }

  static std::size_t gridsize(const args& a, dim3 block) { return a.p.n / a.p.rounds / block.x; }

  __device__ static void kernel(args a) {
    __shared__ unsigned passed[2][32];
    std::size_t i = std::size_t{blockIdx.x} * blockDim.x * a.p.rounds + threadIdx.x;
#pragma unroll 1
    for (unsigned round = 0; round < a.p.rounds; ++round, i += blockDim.x) {
      unsigned value = a.from[i];
#pragma unroll 1
      for (unsigned k = 0; k < a.p.barriers; ++k) {
        if (threadIdx.x < 32) passed[k % 2][threadIdx.x] = value;
        __syncthreads();
        if (threadIdx.x < 32) value += passed[k % 2][threadIdx.x ^ 1];
      }
      a.to[i] = value;
    }
  }
};
