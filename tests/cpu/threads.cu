// Grids, shared memory, barriers and warps.

#include <cooperative_groups.h>
#include <cuda_runtime_api.h>
#include <device_launch_parameters.h>

#include "support/lanes.cuh"

constexpr unsigned all_lanes = 0xFFFFFFFF;

__global__ void count_visits(cuvette::span<int> visits) {
  const cuvette::cell at = cuvette::thread_cell();
  ++visits[(at.z * gridDim.y * blockDim.y + at.y) * gridDim.x * blockDim.x + at.x];
}

__global__ void lane_of_thread(cuvette::span<unsigned> first_in_warp) {
  const unsigned linear = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  first_in_warp[linear] = __shfl_sync(all_lanes, linear, 0);
}

__global__ void both_kinds_of_shared(cuvette::span<int> out) {
  __shared__ int fixed[32];
  extern __shared__ int as_ints[];
  extern __shared__ __align__(16) unsigned char as_bytes[];
  fixed[threadIdx.x] = static_cast<int>(blockIdx.x);
  as_ints[threadIdx.x] = static_cast<int>(threadIdx.x);
  __syncthreads();
  out[cuvette::thread_index()] =
      100 * fixed[31 - threadIdx.x] + as_bytes[std::size_t{4} * (31 - threadIdx.x)];
}

__device__ int vote_count(int t) { return __syncthreads_count(t % 3 == 0 ? 1 : 0); }
__device__ int vote_and_or(int t) {
  const int most = __syncthreads_and(t != 70 ? 1 : 0);
  const int every = __syncthreads_and(1);
  return most + 2 * every + 4 * __syncthreads_or(t == 70 ? 1 : 0);
}
__device__ int after_exits(int t) {
  __shared__ int value;
  if (t >= 40) return -1;
  if (t == 39) value = 5;
  __syncthreads();
  return value;
}

__device__ int by_index(int t) { return __shfl_sync(all_lanes, t, t + 3, 8); }
__device__ int up(int t) { return __shfl_up_sync(all_lanes, t, 3, 16); }
__device__ int down(int t) { return __shfl_down_sync(all_lanes, t, 5, 16); }
__device__ int butterfly(int t) { return __shfl_xor_sync(all_lanes, t, 9, 8); }
__device__ double wide(int t) { return __shfl_xor_sync(all_lanes, t * 1e10, 1); }
__device__ unsigned ballot_of_half(int t) {
  return __ballot_sync(t < 16 ? 0xFFFF : 0xFFFF0000, t % 2);
}
__device__ int any_and_all(int t) {
  return 2 * __any_sync(all_lanes, t == 40 ? 1 : 0) + __all_sync(all_lanes, t < 50 ? 1 : 0);
}
__device__ unsigned matching(int t) { return __match_any_sync(all_lanes, t / 4); }
__device__ unsigned active(int /*t*/) { return __activemask(); }

__device__ unsigned in_tiles(int t) {
  const auto block = cooperative_groups::this_thread_block();
  const auto tile = cooperative_groups::tiled_partition<8>(block);
  __shared__ unsigned sums[8];
  unsigned sum = block.thread_rank();
  for (unsigned step = tile.size() / 2; step > 0; step /= 2) sum += tile.shfl_down(sum, step);
  if (tile.thread_rank() == 0) sums[tile.meta_group_rank()] = sum;
  block.sync();
  return sums[tile.meta_group_size() - 1 - tile.meta_group_rank()] * 256 + tile.ballot(t % 2);
}

TEST_CASE("each thread of a 3-D grid runs once, and warps fill along x, then y, then z") {
  if (!has_device()) return;
  cuvette::buffer<int> visits(std::size_t{15} * 6 * 8);
  cuvette::launch(count_visits, {.grid = {3, 2, 4}, .block = {5, 3, 2}}, visits);
  CHECK(on_host(visits) == std::vector(visits.size(), 1));

  cuvette::buffer<unsigned> first(96);
  cuvette::launch(lane_of_thread, {.block = {12, 4, 2}}, first);
  const std::vector<unsigned> got = on_host(first);
  for (unsigned i = 0; i < 96; ++i) CHECK(got[i] == i / 32 * 32);
}

TEST_CASE("all extern shared arrays are one, apart from the static ones") {
  if (!has_device()) return;
  cuvette::buffer<int> out(96);
  cuvette::launch(both_kinds_of_shared, {.grid = 3, .block = 32, .shared_bytes = 128}, out);
  const std::vector<int> got = on_host(out);
  for (int i = 0; i < 96; ++i) CHECK(got[i] == i / 32 * 100 + 31 - i % 32);
}

TEST_CASE("barriers count votes, and do not wait for threads that have returned") {
  if (!has_device()) return;
  check_threads<vote_count>(100, [](int) { return 34; });
  check_threads<vote_and_or>(100, [](int) { return 6; });
  check_threads<after_exits>(100, [](int t) { return t < 40 ? 5 : -1; });
}

TEST_CASE("shuffles keep within their width") {
  if (!has_device()) return;
  check_threads<by_index>(64, [](int t) { return t / 8 * 8 + (t + 3) % 8; });
  check_threads<up>(64, [](int t) { return t % 16 < 3 ? t : t - 3; });
  check_threads<down>(64, [](int t) { return t % 16 >= 11 ? t : t + 5; });
  check_threads<butterfly>(64, [](int t) { return t % 16 < 8 ? t : t ^ 9; });
  check_threads<wide>(32, [](int t) { return (t ^ 1) * 1e10; });
}

TEST_CASE("cooperative groups shuffle and vote within their tile") {
  if (!has_device()) return;
  check_threads<in_tiles>(64, [](int t) { return (64 * (7 - t / 8) + 28) * 256 + 0xAA; });
}

TEST_CASE("votes keep within their mask and their warp") {
  if (!has_device()) return;
  check_threads<ballot_of_half>(32, [](int t) { return t < 16 ? 0xAAAAU : 0xAAAA0000; });
  check_threads<any_and_all>(64, [](int t) { return t < 32 ? 1 : 2; });
  check_threads<matching>(32, [](int t) { return 0xFU << t / 4 * 4; });
  check_threads<active>(40, [](int t) { return t < 32 ? all_lanes : 0xFF; });
}
