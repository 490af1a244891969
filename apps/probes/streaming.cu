// Bandwidth: of DRAM for copying, reading and writing, and of L2 for reading. Each thread moves
// n / threads elements of 16 bytes; `window` confines them to the start of the arrays.

#include <cuvette/experiment.cuh>

struct streaming : cuvette::experiment<streaming> {
  struct params {
    std::size_t n = std::size_t{1} << 26;
    std::size_t window = std::size_t{1} << 26;  // a power of two
  };

  struct args {
    cuvette::span<uint4> from;
    cuvette::span<uint4> to;
    unsigned count;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.scratch<uint4>("from", p.window), memory.scratch<uint4>("to", p.window),
            static_cast<unsigned>(p.n)};
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index() & (a.to.size() - 1);
    a.to[i] = a.from[i];
  }

  struct reading {
    static constexpr int items_per_thread = 8;

    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * 8 + threadIdx.x;
      unsigned seen = 0;
      for (std::size_t k = 0; k < 8; ++k) {
        const uint4 v = __ldcg(&a.from[(first + k * blockDim.x) & (a.to.size() - 1)]);
        seen |= v.x | v.y | v.z | v.w;
      }
      if (seen == 1) a.to[0].x = seen;  // never, since scratch space is poisoned
    }
  };

  struct writing {
    static constexpr int items_per_thread = 2;

    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * 2 + threadIdx.x;
      for (unsigned k = 0; k < 2; ++k) {
        a.to[(first + std::size_t{k} * blockDim.x) & (a.to.size() - 1)] = {k, k, threadIdx.x,
                                                                           blockIdx.x};
      }
    }
  };

  // What one multiprocessor can draw by itself.
  struct alone {
    static int gridsize() { return 1; }
    static int blocksize() { return 1024; }

    __device__ static void kernel(args a) {
      unsigned seen = 0;
#pragma unroll 8
      for (unsigned i = threadIdx.x; i < a.count; i += 1024) {
        const uint4 v = __ldcg(&a.from[i & (a.to.size() - 1)]);
        seen |= v.x | v.y | v.z | v.w;
      }
      if (seen == 1) a.to[0].x = seen;
    }
  };

  using variants = cuvette::variants<reading, writing, alone>;
};
