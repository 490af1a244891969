// The rate of each kind of instruction, and the wait for its result. Each of n threads takes
// `chains` values through `steps` such instructions, of which each needs the one before.

#include <cuvette/experiment.cuh>

__constant__ unsigned char constant_zeros[64];

struct pipes : cuvette::experiment<pipes> {
  struct params {
    std::size_t n = std::size_t{1} << 21;  // a multiple of the block size
    unsigned steps = 512;                  // a multiple of 32
  };

  struct args {
    cuvette::span<const unsigned> zeros;  // which the compiler must not know
    cuvette::span<unsigned> out;
    unsigned steps;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<unsigned>("zeros", 1024, [](std::size_t) { return 0U; }),
            memory.scratch<unsigned>("out", p.n), p.steps};
  }

  template <int Chains, class Step>
  __device__ static void follow(args a, Step step) {
    const unsigned zero = a.zeros[threadIdx.x];
    unsigned values[Chains];
    for (int i = 0; i < Chains; ++i) values[i] = a.zeros[threadIdx.x ^ (i + 1)];
#pragma unroll 32
    for (unsigned k = 0; k < a.steps; ++k) {
      for (unsigned& x : values) x = step(x, zero);
    }
    unsigned sum = 0;
    for (const unsigned x : values) sum += x;
    a.out[cuvette::thread_index()] = sum;
  }

  __device__ static unsigned power_of_two(unsigned x) {
#if CUVETTE_GPU
    asm("{.reg .f32 t; mov.b32 t, %0; ex2.approx.ftz.f32 t, t; mov.b32 %0, t;}" : "+r"(x));
#endif
    return x;
  }

  // Rates.

  __device__ static void kernel(args a) {
    follow<8>(a, [](unsigned x, unsigned y) { return __funnelshift_l(x, y, x); });
  }

  struct multiplying {
    __device__ static void kernel(args a) {
      follow<8>(a, [](unsigned x, unsigned y) { return x * x + y; });
    }
  };

  struct widening {
    __device__ static void kernel(args a) {
      follow<8>(a, [](unsigned x, unsigned y) { return __umulhi(x, y); });
    }
  };

  struct halves {
    __device__ static void kernel(args a) {
      follow<8>(a, [](unsigned x, [[maybe_unused]] unsigned y) {
#if CUVETTE_GPU
        asm("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(x) : "r"(y));
#endif
        return x;
      });
    }
  };

  struct special {
    __device__ static void kernel(args a) {
      follow<8>(a, [](unsigned x, unsigned) { return power_of_two(x); });
    }
  };

  struct shuffling {
    __device__ static void kernel(args a) {
      follow<8>(a, [](unsigned x, unsigned) { return __shfl_xor_sync(~0U, x, 1); });
    }
  };

  struct constants {
    __device__ static void kernel(args a) {
      follow<8>(a, [](unsigned x, unsigned) { return constant_zeros[x]; });
    }
  };

  // Waits, for one block.

  struct special_wait {
    __device__ static void kernel(args a) {
      follow<1>(a, [](unsigned x, unsigned) { return power_of_two(x); });
    }
  };

  struct shuffle_wait {
    __device__ static void kernel(args a) {
      follow<1>(a, [](unsigned x, unsigned) { return __shfl_xor_sync(~0U, x, 1); });
    }
  };

  struct shared_wait {
    __device__ static void kernel(args a) {
      __shared__ unsigned char links[1024];
      links[threadIdx.x] = a.zeros[threadIdx.x];
      __syncthreads();
      follow<1>(a, [](unsigned x, unsigned) { return links[x]; });
    }
  };

  struct l1_wait {
    __device__ static void kernel(args a) {
      follow<1>(a, [=](unsigned x, unsigned) { return a.zeros[x]; });
    }
  };

  struct barrier_wait {
    __device__ static void kernel(args a) {
      follow<1>(a, [](unsigned x, unsigned) {
        __syncthreads();
        return x;
      });
    }
  };

  using variants =
      cuvette::variants<multiplying, widening, halves, special, shuffling, constants, special_wait,
                        shuffle_wait, shared_wait, l1_wait, barrier_wait>;
};
