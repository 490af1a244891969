// Kernels that are slow for one reason each. A comment marks the line that is to blame.

#include <cuvette/experiment.cuh>

struct slow : cuvette::experiment<slow> {
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 22, .cpu = 1 << 13};

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    unsigned n, seven;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n), memory.scratch<float>("out", n), unsigned(n), 7};
  }

  __device__ static unsigned index() { return blockIdx.x * blockDim.x + threadIdx.x; }

  __device__ static void kernel(args a) {
    a.out[index()] = a.in[index() * 32 % a.n + index() * 32 / a.n];  // uncoalesced access
  }

  struct conflicts {
    __device__ static void kernel(args a) {
      __shared__ float tile[256 * 32];
      for (unsigned k = 0; k < 8; ++k) tile[threadIdx.x * 32 + k * 4] = a.in[index()] + float(k);
      __syncthreads();
      float sum = 0;
      for (unsigned k = 0; k < 24; ++k)
        sum += tile[(threadIdx.x + k) % 256 * 32];  // bank conflicts
      a.out[index()] = sum;
    }
  };

  struct doubles {
    __device__ static void kernel(args a) {
      float x = a.in[index()];
      for (int k = 0; k < 16; ++k) x = float(x * 0.9 + 0.1);  // FP64
      a.out[index()] = x;
    }
  };

  struct dividing {
    __device__ static void kernel(args a) {
      unsigned x = index();
      for (unsigned k = 0; k < 16; ++k) x += x % (a.seven + k + threadIdx.x);  // integer division
      a.out[index()] = float(x);
    }
  };

  struct parting {
    __device__ static void kernel(args a) {
      float x = a.in[index()];
      if (threadIdx.x % 8 == 0) {
        for (unsigned k = 0; k < 128 * a.seven; ++k) x = x * x + 0.1F;  // divergence
      }
      a.out[index()] = x;
    }
  };

  struct indexing {
    __device__ static void kernel(args a) {
      float counts[64] = {};
      for (unsigned k = 0; k < 10 * a.seven; ++k) counts[(index() * k) % 64] += 1;  // local memory
      a.out[index()] = counts[a.seven];
    }
  };

  struct queueing {
    __device__ static void kernel(args a) {
      atomicAdd(a.out.data(), a.in[index()]);  // global atomics
    }
  };

  // All lanes have one address and an integer, so that one of them goes for all.
  struct counting {
    __device__ static void kernel(args a) {
      atomicAdd(a.out.as<unsigned>().data(), 1U);  // global atomics
    }
  };

  struct few_blocks {
    static dim3 gridsize() { return 64; }
    __device__ static void kernel(args a) {
      for (unsigned i = index(); i < a.n; i += 64 * 256) a.out[i] = a.in[i];  // small grid
    }
  };

  using variants = cuvette::variants<conflicts, doubles, dividing, parting, indexing, queueing,
                                     counting, few_blocks>;
};
