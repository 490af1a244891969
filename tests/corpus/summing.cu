// Races in global memory, within and between blocks. Every kernel adds up `in`.

#include "twins.cuh"

struct sum_args {
  cuvette::span<const int> in;
  cuvette::span<int> total;
  cuvette::span<unsigned> flag;  // zero before and after
  cuvette::span<int> parts;

  __device__ int load() const {
    const std::size_t i = cuvette::thread_index();
    return i < in.size() ? in[i] : 0;
  }

  __device__ int block_sum() const {
    int sum = 0;
    for (std::size_t i = owned_by(0); i < owned_by(block) && i < in.size(); ++i) sum += in[i];
    return sum;
  }

  /// The last block to arrive adds up the blocks' parts.
  __device__ void finish_if_last() const {
    if (atomicInc(flag.data(), gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    for (unsigned i = 0; i < gridDim.x; ++i) total[0] += parts[i];
  }
};

template <class Twin>
struct plain_add_between_blocks {
  __device__ static void kernel(sum_args a) {
    if (threadIdx.x != 0) return;
    if (fix<Twin>) {
      atomicAdd(a.total.data(), a.block_sum());
    } else {
      a.total[0] += a.block_sum();
    }
  }
};

template <class Twin>
struct atomic_of_one_block {
  __device__ static void kernel(sum_args a) {
    if (fix<Twin>) {
      atomicAdd(a.total.data(), a.load());
    } else {
      atomicAdd_block(a.total.data(), a.load());
    }
    atomicExch_block(&a.parts[owned_by(0)], 1);  // enough for a word of the block's own
  }
};

template <class Twin>
struct same_slot_for_all_blocks {
  __device__ static void kernel(sum_args a) {
    a.parts[fix<Twin> ? cuvette::thread_index() : threadIdx.x] = static_cast<int>(blockIdx.x);
    atomicAdd(a.total.data(), a.load());
  }
};

template <class Twin>
struct neighbour_within_block {
  __device__ static void kernel(sum_args a) {
    a.parts[cuvette::thread_index()] = a.load();
    if (fix<Twin>) __syncthreads();
    atomicAdd(a.total.data(), a.parts[owned_by(block - 1 - threadIdx.x)]);
  }
};

template <class Twin>
struct barrier_across_blocks {
  __device__ static void kernel(sum_args a) {
    if (threadIdx.x == 0) a.parts[blockIdx.x] = a.block_sum();
    __syncthreads();
    if (threadIdx.x != 1) return;
    if (fix<Twin>) {
      atomicAdd(a.total.data(), a.parts[blockIdx.x]);
    } else if (blockIdx.x == gridDim.x - 1) {
      for (unsigned i = 0; i < gridDim.x; ++i) a.total[0] += a.parts[i];
    }
  }
};

template <class Twin>
struct zeroing_in_the_kernel {
  __device__ static void kernel(sum_args a) {
    if (!fix<Twin> && cuvette::thread_index() == 0) a.total[0] = 0;
    __syncthreads();
    atomicAdd(a.total.data(), a.load());
  }
};

template <class Twin>
struct last_block_without_fence {
  __device__ static void kernel(sum_args a) {
    if (threadIdx.x != 0) return;
    a.parts[blockIdx.x] = a.block_sum();
    if (fix<Twin>) __threadfence();
    a.finish_if_last();
  }
};

// Here another thread of the block publishes the part, through a barrier.
template <class Twin>
struct fence_of_one_block {
  __device__ static void kernel(sum_args a) {
    if (threadIdx.x == 100) a.parts[blockIdx.x] = a.block_sum();
    if (fix<Twin>) {
      __threadfence();
    } else {
      __threadfence_block();
    }
    __syncthreads();
    if (threadIdx.x == 0) a.finish_if_last();
  }
};

template <class Twin>
struct lock_without_fence {
  __device__ static void kernel(sum_args a) {
    if (threadIdx.x % 128 != 0) return;
    const int part = threadIdx.x == 0 ? a.block_sum() : 0;
    while (atomicCAS(a.flag.data(), 0, 1) != 0) {
    }
    if (fix<Twin>) __threadfence();
    a.total[0] += part;
    if (fix<Twin>) __threadfence();
    atomicExch(a.flag.data(), 0);
  }
};

// The twin's plain read races too, but the swap finds out if it was stale.
template <class Twin>
struct exchange_for_swap {
  __device__ static void kernel(sum_args a) {
    if (threadIdx.x != 0) return;
    const int part = a.block_sum();
    int seen = a.total[0];
    if (!fix<Twin>) atomicExch(a.total.data(), seen + part);
    for (int assumed = ~seen; fix<Twin> && assumed != seen;) {
      assumed = seen;
      seen = atomicCAS(a.total.data(), assumed, assumed + part);
    }
  }
};

// Thread 0 polls for a value from another warp, so the emulator has to let that run.
template <class Twin>
struct flag_before_data {
  __device__ static void kernel(sum_args a) {
    __shared__ int ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 64) {
      if (fix<Twin>) a.parts[blockIdx.x] = a.block_sum();
      __threadfence();
      atomicExch(&ready, 1);
      if (!fix<Twin>) a.parts[blockIdx.x] = a.block_sum();
    } else if (threadIdx.x == 0) {
      while (atomicAdd(&ready, 0) == 0) {
      }
      __threadfence();
      atomicAdd(a.total.data(), a.parts[blockIdx.x]);
    }
  }
};

struct summing : cuvette::experiment<summing> {
  using args = sum_args;
  using variants = twins<plain_add_between_blocks, same_slot_for_all_blocks, neighbour_within_block,
                         barrier_across_blocks, zeroing_in_the_kernel, last_block_without_fence,
                         fence_of_one_block, lock_without_fence, exchange_for_swap,
                         flag_before_data, atomic_of_one_block>;

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<int>("in", n), memory.accumulator<int>("total", 1),
            memory.accumulator<unsigned>("flag", 1),
            memory.scratch<int>("parts", cuvette::ceil_div(n, block) * block)};
  }

  static void reference(args a) {
    for (const int value : a.in) a.total[0] += value;
  }

  __device__ static void kernel(args a) { atomicAdd(a.total.data(), a.load()); }
};
