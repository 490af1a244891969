// Each case has one fault, unless a second argument mends it. A comment names what is found on its
// line: CASE finds KIND.
#include <cooperative_groups.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include <cassert>
#include <cstdio>
#include <functional>
#include <map>
#include <string>

#define KERNEL(name) __global__ void name([[maybe_unused]] int* data, [[maybe_unused]] bool mended)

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
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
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

KERNEL(count) { atomicAdd(data, 1); }  // fresh_memory finds uninitialized read

KERNEL(store_one) { data[0] = 1; }

KERNEL(two_faults) {
  data[0] = static_cast<int>(threadIdx.x);
  data[1] = static_cast<int>(threadIdx.x);  // cuvette: allow race
  data[1024 + threadIdx.x] = 0;
}

KERNEL(unknown_instruction) {
  asm("vadd4.u32.u32.u32 %0, %0, %0, %0;" : "+r"(data[threadIdx.x]));  // is refused here
}

KERNEL(fill) { data[threadIdx.x] = 1; }

// The other cases are the host's.
void two_streams(int* data, bool mended) {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, mended ? cudaStreamDefault : cudaStreamNonBlocking);
  fill<<<1, 32, 0, other>>>(data + 32, mended);
  fill<<<1, 32>>>(data, mended);
  count<<<1, 1>>>(data + 40, mended);  // two_streams finds race between streams
}

void managed_without_wait(int* data, bool mended) {
  cudaMallocManaged(&data, 1 << 20);
  fill<<<1, 32>>>(data, mended);
  data[100000] = 1;
  if (mended) cudaDeviceSynchronize();
  std::printf("%d\n", data[3]);  // managed_without_wait finds race with the host
}

void pinned_reused(int* data, bool mended) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  cudaMemcpyAsync(data, pinned, sizeof(int), cudaMemcpyHostToDevice);
  std::printf("%d\n", *pinned);
  if (mended) cudaStreamSynchronize(nullptr);
  *static_cast<volatile int*>(pinned) = 2;  // pinned_reused finds race with the host
}

void host_reads_device(int* data, bool mended) {
  int copy = 0;
  cudaMemcpy(&copy, data, sizeof copy, cudaMemcpyDeviceToHost);
  std::printf("%d\n",
              mended ? copy : *data);  // host_reads_device finds host access to device memory
}

void fresh_memory(int* data, bool mended) {
  int* fresh = nullptr;
  cudaMalloc(&fresh, sizeof(int));
  if (mended) cudaMemset(fresh, 0, sizeof(int));
  cudaMemcpy(data, fresh, sizeof(int), cudaMemcpyDeviceToDevice);
  count<<<1, 1>>>(data, mended);
}

void long_copy(int* data, bool mended) {
  cudaMemset(data, 0, mended ? 4096 : 4097);  // long_copy finds out-of-bounds access
  cudaGetLastError();
}

void unheeded_refusal(int* data, bool mended) {
  fill<<<dim3(1, 70000), 1>>>(data, mended);  // unheeded_refusal finds launch error
  if (mended) cudaGetLastError();
}

// The library's kernels have no line of ours, so the call stands for them.
void thrust_past_the_end(int* data, bool mended) {
  const thrust::device_ptr<int> first(data);
  thrust::device_vector<int> big(50'000, 1);
  thrust::transform(big.begin(), big.end(), big.begin(),
                    [] __device__(int x) -> int { return 2 * x; });
  const int sum = thrust::reduce(
      first, first + (mended ? 1024 : 1025));  // thrust_past_the_end finds out-of-bounds access
  std::printf("%d %d\n", sum, thrust::reduce(big.begin(), big.end()));
}

int main(int argc, char** argv) {
  using host_case = std::function<void(int*, bool)>;
  const auto on = [](void (*kernel)(int*, bool), unsigned blocks = 1,
                     unsigned mended_blocks = 0) -> host_case {
    return [=](int* data, bool mended) {
      void* arguments[] = {static_cast<void*>(&data), &mended};
      const unsigned grid = mended && mended_blocks != 0 ? mended_blocks : blocks;
      kernel == missing_grid_barrier ? cudaLaunchCooperativeKernel(kernel, grid, 64, arguments)
                                     : cudaLaunchKernel(kernel, grid, 64, arguments);
    };
  };
#define ON(kernel, ...) {#kernel, on(kernel __VA_OPT__(, ) __VA_ARGS__)}
#define HOST(function) {#function, function}
  const std::map<std::string, host_case> cases{ON(copy_without_wait),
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
                                               ON(too_many_blocks_to_meet, 5000, 100),
                                               ON(lock_held_at_a_barrier),
                                               ON(failed_assertion),
                                               ON(store_one),
                                               ON(two_faults),
                                               ON(unknown_instruction),
                                               HOST(two_streams),
                                               HOST(managed_without_wait),
                                               HOST(pinned_reused),
                                               HOST(host_reads_device),
                                               HOST(fresh_memory),
                                               HOST(long_copy),
                                               HOST(unheeded_refusal),
                                               HOST(thrust_past_the_end)};
  int* data = nullptr;
  cudaMalloc(&data, 4096);
  cudaMemset(data, 0, 4096);
  cudaDeviceSynchronize();
  cases.at(argv[1])(data, argc > 2);
  cudaDeviceSynchronize();
}
