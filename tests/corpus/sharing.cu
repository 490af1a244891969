// Races in shared memory, and reads of shared memory that nothing wrote.

#include "twins.cuh"

template <class Twin>
struct read_after_write {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block];
    tile[threadIdx.x] = a.load();
    if (fix<Twin>) __syncthreads();
    const unsigned mirror = block - 1 - threadIdx.x;
    a.store(tile[mirror], owned_by(mirror));
  }
};

template <class Twin>
struct write_after_read {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block];
    tile[threadIdx.x] = 0;
    __syncthreads();
    a.spare[cuvette::thread_index()] = tile[(threadIdx.x + 64) % block];
    if (fix<Twin>) __syncthreads();
    tile[threadIdx.x] = a.load();
    __syncthreads();
    a.store(tile[threadIdx.x]);
  }
};

template <class Twin>
struct many_writers {
  __device__ static void kernel(copy_args a) {
    __shared__ unsigned leader;
    if (threadIdx.x == 0 || !fix<Twin>) leader = threadIdx.x;
    __syncthreads();
    a.spare[cuvette::thread_index()] = static_cast<float>(leader);
    a.store(a.load());
  }
};

template <class Twin>
struct tree_without_barrier {
  __device__ static void kernel(copy_args a) {
    __shared__ float sums[block];
    sums[threadIdx.x] = a.load();
    __syncthreads();
    for (unsigned half = block / 2; half > 0; half /= 2) {
      if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
      if (fix<Twin>) __syncthreads();
    }
    if (threadIdx.x == 0) a.spare[blockIdx.x] = sums[0];
    a.store(a.load());
  }
};

template <class Twin>
struct lockstep_warp {
  __device__ static void kernel(copy_args a) {
    __shared__ volatile float tile[block];
    tile[threadIdx.x] = a.load();
    if (fix<Twin>) __syncwarp();
    a.store(tile[threadIdx.x ^ 1], owned_by(threadIdx.x ^ 1));
  }
};

template <class Twin>
struct syncwarp_across_warps {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block];
    tile[threadIdx.x] = a.load();
    __syncwarp();
    const unsigned partner = threadIdx.x ^ (fix<Twin> ? 16 : 32);
    a.store(tile[partner], owned_by(partner));
  }
};

template <class Twin>
struct syncwarp_of_half {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block];
    tile[threadIdx.x] = a.load();
    __syncwarp(threadIdx.x % 32 < 16 ? 0x0000FFFF : 0xFFFF0000);
    const unsigned partner = threadIdx.x ^ (fix<Twin> ? 8 : 16);
    a.store(tile[partner], owned_by(partner));
  }
};

template <class Twin>
struct shuffle_as_barrier {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block];
    tile[threadIdx.x] = a.load();
    const float passed = __shfl_xor_sync(0xFFFFFFFF, a.load(), 1);
    a.spare[cuvette::thread_index()] = passed;
    a.store(fix<Twin> ? passed : tile[threadIdx.x ^ 1], owned_by(threadIdx.x ^ 1));
  }
};

template <class Twin>
struct plain_increment {
  __device__ static void kernel(copy_args a) {
    __shared__ unsigned bins[4];
    if (threadIdx.x < 4) bins[threadIdx.x] = 0;
    __syncthreads();
    if (fix<Twin>) {
      atomicAdd(&bins[threadIdx.x % 4], 1);
    } else {
      ++bins[threadIdx.x % 4];
    }
    __syncthreads();
    a.spare[cuvette::thread_index()] = static_cast<float>(bins[0]);
    a.store(a.load());
  }
};

template <class Twin>
struct atomic_before_zeroing {
  __device__ static void kernel(copy_args a) {
    __shared__ unsigned count;
    if (threadIdx.x == 0) count = 0;
    if (fix<Twin>) __syncthreads();
    a.spare[cuvette::thread_index()] = static_cast<float>(atomicAdd(&count, 1));
    a.store(a.load());
  }
};

template <class Twin>
struct neighbouring_bytes {
  __device__ static void kernel(copy_args a) {
    __shared__ unsigned char flags[block];
    flags[fix<Twin> ? threadIdx.x : threadIdx.x & ~1U] = static_cast<unsigned char>(threadIdx.x);
    __syncthreads();
    a.spare[cuvette::thread_index()] = flags[threadIdx.x & ~1U];
    a.store(a.load());
  }
};

template <class Twin>
struct unwritten_halo {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block + 1];
    tile[threadIdx.x] = a.load();
    if (fix<Twin> && threadIdx.x == 0) tile[block] = 0;
    __syncthreads();
    a.spare[cuvette::thread_index()] = tile[threadIdx.x + 1];
    a.store(tile[threadIdx.x]);
  }
};

template <class Twin>
struct unzeroed_counter {
  __device__ static void kernel(copy_args a) {
    __shared__ unsigned count;
    if (fix<Twin> && threadIdx.x == 0) count = 0;
    __syncthreads();
    a.spare[cuvette::thread_index()] = static_cast<float>(atomicAdd(&count, 1));
    a.store(a.load());
  }
};

// Only the last block has unwritten elements, where an earlier block's values still lie.
template <class Twin>
struct unwritten_tail {
  static std::size_t shared_bytes() { return block * sizeof(float); }
  __device__ static void kernel(copy_args a) {
    extern __shared__ float staged[];
    if (fix<Twin> || cuvette::thread_index() < a.in.size()) staged[threadIdx.x] = a.load();
    __syncthreads();
    a.spare[cuvette::thread_index()] = staged[block - 1 - threadIdx.x];
    a.store(a.load());
  }
};

struct sharing : copy_problem<sharing> {
  using variants = twins<read_after_write, write_after_read, many_writers, tree_without_barrier,
                         lockstep_warp, syncwarp_across_warps, syncwarp_of_half, shuffle_as_barrier,
                         plain_increment, atomic_before_zeroing, neighbouring_bytes, unwritten_halo,
                         unzeroed_counter, unwritten_tail>;
};
