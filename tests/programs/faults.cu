// Faults within a kernel.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include <cassert>

#include "cases.cuh"

using block_barrier = cuda::barrier<cuda::thread_scope_block>;

/// Not constructed, which clang would refuse of a shared variable.
template <class T>
__device__ T& shared_object() {
  __shared__ __align__(8) char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

KERNEL(copy_without_wait) {
  __shared__ __align__(16) int staged[64];
  auto pipe = cuda::make_pipeline();
  cuda::memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], cuda::aligned_size_t<4>(4), pipe);
  pipe.producer_commit();
  if (mended) pipe.consumer_wait();
  __syncthreads();
  data[100 + threadIdx.x] = staged[63 - threadIdx.x];  // copy_without_wait finds data race
}

KERNEL(bulk_copy_without_wait) {
  __shared__ __align__(16) int staged[64];
  auto& arrived = shared_object<block_barrier>();
  if (threadIdx.x == 0) init(&arrived, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) cuda::memcpy_async(staged, data, cuda::aligned_size_t<16>(256), arrived);
  mended ? arrived.arrive_and_wait() : __syncthreads();
  data[100 + threadIdx.x] = staged[threadIdx.x];  // bulk_copy_without_wait finds data race
}

KERNEL(scan_storage_reused) {
  using scan = cub::BlockScan<int, 64, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ scan::TempStorage storage;
  for (int turn = 0; turn < 3; ++turn) {
    int& item = data[64 * turn + threadIdx.x];
    scan(storage).ExclusiveSum(item, item);  // scan_storage_reused finds data race
    if (mended) __syncthreads();
  }
}

KERNEL(release_without_acquire) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(data[0]);
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 1) {
    data[1] = 5;
    flag.store(1, cuda::memory_order_release);
    return;
  }
  while (flag.load(mended ? cuda::memory_order_acquire : cuda::memory_order_relaxed) == 0) {
  }
  data[2] = data[1];  // release_without_acquire finds data race
}

KERNEL(fence_of_another_thread) {
  if (blockIdx.x == 0) {
    if (threadIdx.x == 0) data[1] = 5;
    if (threadIdx.x == (mended ? 0 : 32)) __threadfence();
    if (threadIdx.x == 0) __nanosleep(1), atomicExch(data, 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(data, 0) == 0) {
    }
    __threadfence();
    data[2] = data[1];  // fence_of_another_thread finds data race
  }
}

KERNEL(volatile_flag_too_early) {
  __shared__ volatile int ready;
  __shared__ int message;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    if (!mended) ready = 1;
    message = 5;
    __threadfence_block();
    if (mended) ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) __nanosleep(10);
    __threadfence_block();
    data[0] = message;  // volatile_flag_too_early finds data race
  }
}

KERNEL(named_barrier_too_early) {
  __shared__ int staged[32];
  if (threadIdx.x < 32) {
    if (!mended) asm volatile("bar.arrive 1, 64;");
    staged[threadIdx.x] = 1;
    if (mended) asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    data[threadIdx.x] = staged[threadIdx.x - 32];  // named_barrier_too_early finds data race
  }
}

KERNEL(missing_grid_barrier) {
  const auto grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = 1;
  mended ? grid.sync() : __syncthreads();
  data[200 + grid.thread_rank()] =
      data[127 - grid.thread_rank()];  // missing_grid_barrier finds data race
}

KERNEL(local_array_into_the_next) {
  int first[4];
  int second[4];
  for (int i = 0; i < (mended ? 4 : 5); ++i)
    first[i] = i;  // local_array_into_the_next finds out-of-bounds access
  for (int i = 0; i < 4; ++i) second[i] = i;
  data[100 + threadIdx.x] = first[data[0]] + second[data[1]];
}

// The optimizer moves the read under the guard.
KERNEL(read_before_guard) {
  const unsigned i = 1000 + threadIdx.x;
  const int value =
      data[mended ? min(i, 1023U) : i];  // read_before_guard finds out-of-bounds access
  if (i < 1024) data[threadIdx.x] = value;
}

// A maximum would hide the NaN of an emulator.
KERNEL(absent_lanes) {
  if (threadIdx.x >= 20) return;
  int most = data[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) {
    const int other =
        __shfl_down_sync(0xFFFFFFFF, most, step);  // absent_lanes finds shuffle from an absent lane
    if (!mended || threadIdx.x + step < 20) most = max(most, other);
  }
  if (threadIdx.x == 0) data[100] = most;
}

KERNEL(maximum_without_swap) {
  const int own = static_cast<int>(threadIdx.x);
  for (int seen = data[0], assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = mended ? atomicCAS(data, assumed, max(assumed, own))
                  : (atomicMax(data, own), seen);  // maximum_without_swap finds data race
  }
}

KERNEL(source_overwritten) {
  __shared__ int staged[64];
  __pipeline_memcpy_async(&staged[threadIdx.x], &data[threadIdx.x], sizeof(int));
  __pipeline_commit();
  if (mended) __pipeline_wait_prior(0);
  data[threadIdx.x] = 1;  // source_overwritten finds data race
  __pipeline_wait_prior(0);
}

KERNEL(pipeline_without_wait) {
  __shared__ int staged[64];
  const auto block = cooperative_groups::this_thread_block();
  auto pipe = cuda::make_pipeline(
      block, &shared_object<cuda::pipeline_shared_state<cuda::thread_scope_block, 1>>());
  pipe.producer_acquire();
  cuda::memcpy_async(block, staged, data, sizeof staged, pipe);
  pipe.producer_commit();
  if (mended) pipe.consumer_wait();
  data[100 + threadIdx.x] = staged[63 - threadIdx.x];  // pipeline_without_wait finds data race
  if (mended) pipe.consumer_release();
}

KERNEL(last_lane_without_fence) {
  data[1 + threadIdx.x] = 1;
  __threadfence();
  if (atomicAdd(data, 1) != 63) return;
  if (mended) __threadfence();
  data[100] = data[1 + 62];  // last_lane_without_fence finds data race
}

// The reader happens to run last.
KERNEL(total_too_early) {
  atomicAdd(data, 1);
  if (mended) __syncthreads();
  if (threadIdx.x == 63) data[1] = *data;  // total_too_early finds data race
}

KERNEL(wide_tile_without_sync) {
  const auto tile =
      cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  data[threadIdx.x] = cooperative_groups::reduce(tile, 1, cooperative_groups::plus<int>());
  if (mended) tile.sync();
  data[100 + threadIdx.x] = data[63 - threadIdx.x];  // wide_tile_without_sync finds data race
}

// The optimizer loads all four members.
KERNEL(member_in_use) {
  auto* points = reinterpret_cast<int4*>(data);
  int sum = 0;
  for (int j = 0; j < 64; ++j) sum += points[j].x + points[j].y + points[j].z;
  if (mended) points[threadIdx.x].w = sum;
  if (!mended) points[threadIdx.x].z = sum;  // member_in_use finds data race
}

// The optimizer reads it in any case.
KERNEL(guarded_read) {
  __shared__ int best;
  const int found = data[0];
  if (threadIdx.x == 0 && found > 0) best = found;
  __syncthreads();
  data[1 + threadIdx.x] =
      found > 0 || !mended ? best : -1;  // guarded_read finds uninitialized read
}

KERNEL(group_leaves_loop) {
  for (unsigned i = threadIdx.x;; i += 64) {
    if (i >= 96 && mended) return;
    if (i >= 96) break;
    cooperative_groups::this_thread_block().sync();  // group_leaves_loop finds divergent barrier
    data[i] = 1;
  }
  data[100 + threadIdx.x] = 2;
}

KERNEL(barrier_one_short) {
  auto& meeting = shared_object<block_barrier>();
  if (threadIdx.x == 0) init(&meeting, mended ? 63 : 64);
  __syncthreads();
  if (threadIdx.x < 63) meeting.arrive_and_wait();  // barrier_one_short finds deadlock
}

// Neither the first lane of the warp nor the last has anything to store.
KERNEL(inner_lanes_without_swap) {
  const int own = threadIdx.x % 32 == 5 ? 7 : 0;
  for (int seen = data[0]; seen < own;)
    seen = mended ? atomicCAS(data, seen, own)
                  : atomicExch(data, own);  // inner_lanes_without_swap finds data race
}

KERNEL(too_many_blocks_to_meet) {
  if (threadIdx.x == 0) {
    atomicAdd(data, 1);
    while (atomicAdd(data, 0) < gridDim.x) continue;  // too_many_blocks_to_meet finds deadlock
  }
  __syncthreads();
}

KERNEL(lock_held_at_a_barrier) {
  if (threadIdx.x % 32 == 0) {
    while (atomicCAS(data, 0, 1) != 0) __nanosleep(8);  // lock_held_at_a_barrier finds deadlock
    if (mended) atomicExch(data, 0);
  }
  __syncthreads();
}

KERNEL(failed_assertion) {
  assert(mended || threadIdx.x != 40);  // failed_assertion finds failed assertion
}

KERNEL(store_one) { data[0] = 1; }

KERNEL(two_faults) {
  data[0] = static_cast<int>(threadIdx.x);
  data[1] = static_cast<int>(threadIdx.x);  // cuvette: allow race
  data[1024 + threadIdx.x] = 0;
}

KERNEL(unknown_instruction) {
  asm("vmad.u32.u32.u32 %0, %0, %0, %0;" : "+r"(data[threadIdx.x]));  // is refused here
}

int main(int argc, char** argv) {
  const auto on = [](void (*kernel)(int*, bool), unsigned blocks = 1,
                     unsigned mended_blocks = 0) -> test_case {
    return [=](int* data, bool mended) {
      void* arguments[] = {static_cast<void*>(&data), &mended};
      const unsigned grid = mended && mended_blocks != 0 ? mended_blocks : blocks;
      kernel == missing_grid_barrier ? cudaLaunchCooperativeKernel(kernel, grid, 64, arguments)
                                     : cudaLaunchKernel(kernel, grid, 64, arguments);
    };
  };
#define ON(kernel, ...) {#kernel, on(kernel __VA_OPT__(, ) __VA_ARGS__)}
  run_case({ON(copy_without_wait),
            ON(bulk_copy_without_wait),
            ON(scan_storage_reused),
            ON(release_without_acquire, 2),
            ON(fence_of_another_thread, 2),
            ON(volatile_flag_too_early),
            ON(named_barrier_too_early),
            ON(missing_grid_barrier, 2),
            ON(local_array_into_the_next),
            ON(read_before_guard),
            ON(absent_lanes),
            ON(maximum_without_swap),
            ON(source_overwritten),
            ON(pipeline_without_wait),
            ON(last_lane_without_fence),
            ON(total_too_early),
            ON(wide_tile_without_sync),
            ON(member_in_use),
            ON(guarded_read),
            ON(group_leaves_loop),
            ON(barrier_one_short),
            ON(inner_lanes_without_swap),
            ON(too_many_blocks_to_meet, 5000, 100),
            ON(lock_held_at_a_barrier),
            ON(failed_assertion),
            ON(store_one),
            ON(two_faults),
            ON(unknown_instruction)},
           argc, argv);
}
