// Barriers and warp operations that not all threads reach alike.

#include "twins.cuh"

template <class Twin>
struct barrier_in_branch {
  __device__ static void kernel(copy_args a) {
    if (fix<Twin> ? blockIdx.x % 2 == 0 : threadIdx.x < 16) __syncthreads();
    a.store(a.load());
  }
};

template <class Twin>
struct barrier_in_each_branch {
  __device__ static void kernel(copy_args a) {
    if (threadIdx.x % 2 == 0) {
      a.spare[cuvette::thread_index()] = 1;
      if (!fix<Twin>) __syncthreads();
    } else {
      if (!fix<Twin>) __syncthreads();
      a.spare[cuvette::thread_index()] = 2;
    }
    if (fix<Twin>) __syncthreads();
    a.store(a.load());
  }
};

template <class Twin>
struct barrier_in_uneven_loop {
  __device__ static void kernel(copy_args a) {
    for (unsigned i = fix<Twin> ? 0 : threadIdx.x; i < 300; i += block) __syncthreads();
    a.store(a.load());
  }
};

// Threads that have returned are not waited for, so the twin is right.
template <class Twin>
struct barrier_behind_guard {
  __device__ static void kernel(copy_args a) {
    const bool inside = cuvette::thread_index() < a.in.size();
    a.spare[cuvette::thread_index()] = a.load();
    if (fix<Twin> && !inside) return;
    if (inside) __syncthreads();
    __syncthreads();
    a.store(a.load());
  }
};

template <class Twin>
struct shuffle_in_branch {
  __device__ static void kernel(copy_args a) {
    float value = a.load();
    if (threadIdx.x % 32 < 16) value = __shfl_xor_sync(fix<Twin> ? 0xFFFF : 0xFFFFFFFF, value, 0);
    __syncthreads();
    a.store(value);
  }
};

template <class Twin>
struct lane_outside_mask {
  __device__ static void kernel(copy_args a) {
    __syncwarp(fix<Twin> ? 0xFFFFFFFF : 0xFFFF);
    a.store(a.load());
  }
};

struct barriers : copy_problem<barriers> {
  using variants = twins<barrier_in_branch, barrier_in_each_branch, barrier_in_uneven_loop,
                         barrier_behind_guard, shuffle_in_branch, lane_outside_mask>;
};
