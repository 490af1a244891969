// What the checker must make of these on either executor.
#include <cuvette/experiment.cuh>

struct shared_by_both : cuvette::experiment<shared_by_both> {
  struct args {
    cuvette::span<int> out;
  };
  static args arguments(cuvette::workspace& memory, std::size_t /*n*/) {
    return {memory.accumulator<int>("out", 1)};
  }
  static void reference(args a) { a.out[0] = 63; }
  static int blocksize() { return 64; }
  static int gridsize() { return 2; }

  // The usual loop, whose first read is a plain one.
  __device__ static void kernel(args a) {
    for (int seen = a.out[0], assumed = ~seen; seen != assumed;) {
      assumed = seen;
      seen = atomicCAS(a.out.data(), assumed, max(assumed, static_cast<int>(threadIdx.x)));
    }
  }

  struct fenced_flag {
    __device__ static void kernel(args a) {
      __shared__ volatile int ready;
      __shared__ int message;
      if (threadIdx.x == 0) ready = 0;
      __syncthreads();
      if (threadIdx.x == 32) {
        message = 63;
        __threadfence_block();
        ready = 1;
      } else if (threadIdx.x == 0) {
        while (ready == 0) __nanosleep(10);
        __threadfence_block();
        atomicMax(a.out.data(), message);
      }
    }
  };
  struct stored_by_libm {
    __device__ static void kernel(args a) {
      __shared__ float whole[64], sine[64], cosine[64];
      const float part = modff(static_cast<float>(threadIdx.x), &whole[threadIdx.x]);
      sincosf(part, &sine[threadIdx.x], &cosine[threadIdx.x]);
      __syncthreads();
      const unsigned other = threadIdx.x ^ 1;
      atomicMax(a.out.data(), static_cast<int>(whole[other] * cosine[other] + sine[other]));
    }
  };
  struct same_value {
    __device__ static void kernel(args a) { a.out[0] = 63; }
  };
  struct two_races {
    __device__ static void kernel(args a) {
      __shared__ unsigned last;
      last = threadIdx.x;
      a.out[0] = static_cast<int>(threadIdx.x);
      __syncthreads();
      if (last > 64) a.out[0] = 0;
    }
  };
  struct accepted {
    __device__ static void kernel(args a) {
      a.out[0] = max(a.out[0], static_cast<int>(threadIdx.x));  // cuvette: allow race
      __syncthreads();
      if (threadIdx.x == 0) atomicMax(a.out.data(), 63);  // cuvette: allow race
    }
  };
  using variants = cuvette::variants<fenced_flag, stored_by_libm, same_value, two_races, accepted>;
};
