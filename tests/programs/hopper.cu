// Faults of Hopper's that end a launch, or that come through NVIDIA's own headers.
#ifdef __clang__  // which lints this file, and gets clusters only if it asks
#define _CG_CLUSTER_INTRINSICS_AVAILABLE  // NOLINT
#endif
#include <cooperative_groups.h>
#include <cuda.h>
#include <mma.h>

#include <cstdio>

#include "cases.cuh"

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")

namespace groups = cooperative_groups;
namespace wmma = nvcuda::wmma;

using sums = wmma::fragment<wmma::accumulator, 16, 16, 16, int>;

KERNEL(odd_stride) {
  sums matrix;
  wmma::fill_fragment(matrix, 1);
  const unsigned stride = mended ? 20 : 18;
  wmma::store_matrix_sync(data, matrix, stride,
                          wmma::mem_row_major);  // odd_stride finds misaligned access
}

KERNEL(matrix_past_the_end) {
  sums matrix;
  const int* corner = data + (mended ? 768 : 776);
  wmma::load_matrix_sync(matrix, corner, 16,
                         wmma::mem_col_major);  // matrix_past_the_end finds out-of-bounds access
  wmma::store_matrix_sync(data, matrix, 16, wmma::mem_row_major);
}

KERNEL(warps_store_one_matrix) {
  sums matrix;
  wmma::fill_fragment(matrix, static_cast<int>(threadIdx.x));
  int* corner = data + (mended ? threadIdx.x / 32 * 256 : 0);
  wmma::store_matrix_sync(corner, matrix, 16,
                          wmma::mem_row_major);  // warps_store_one_matrix finds data race
}

KERNEL(half_a_warp_multiplies) {
  sums matrix;
  wmma::fill_fragment(matrix, 1);
  if (threadIdx.x < (mended ? 32 : 16))
    wmma::store_matrix_sync(data, matrix, 16,
                            wmma::mem_row_major);  // half_a_warp_multiplies finds divergent warp
}

KERNEL(short_warpgroup) {
  PTX("wgmma.fence.sync.aligned; wgmma.commit_group.sync.aligned;" : :);
  PTX("wgmma.wait_group.sync.aligned 0;" : :);  // short_warpgroup finds divergent warp
}

__global__ void __launch_bounds__(384, 1) too_many_registers(int*, bool mended) {
  if (threadIdx.x >= 128) {  // NOLINT(bugprone-branch-clone): it does not look into asm
    PTX("setmaxnreg.inc.sync.aligned.u32 240;" : :);  // too_many_registers finds deadlock
  } else if (mended) {
    PTX("setmaxnreg.dec.sync.aligned.u32 24;" : :);
  } else {
    PTX("setmaxnreg.dec.sync.aligned.u32 40;" : :);
  }
}

KERNEL(wait_without_arrival) {
  if (mended) PTX("barrier.cluster.arrive;" : :);
  PTX("barrier.cluster.wait;" : :);  // wait_without_arrival finds deadlock
}

KERNEL(rank_beyond_the_cluster) {
  __shared__ int own;
  own = 0;
  groups::cluster_group::sync();
  const int* other = groups::cluster_group::map_shared_rank(&own, mended ? 1 : 2);
  atomicAdd(data, *other);  // rank_beyond_the_cluster finds out-of-bounds access
  groups::cluster_group::sync();
}

KERNEL(remote_flag_without_release) {
  __shared__ int flag, message;
  if (threadIdx.x == 0) flag = 0;
  groups::cluster_group::sync();
  if (threadIdx.x == 0 && blockIdx.x == 1) {
    *groups::cluster_group::map_shared_rank(&message, 0) = 7;
    if (mended) PTX("fence.acq_rel.cluster;" : :);
    atomicExch(groups::cluster_group::map_shared_rank(&flag, 0), 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(&flag, 0) == 0) {
    }
    PTX("fence.acq_rel.cluster;" : :);
    *data = message;  // remote_flag_without_release finds data race
  }
  groups::cluster_group::sync();
}

/// Each block adds its place in the grid to the total of its cluster's first.
KERNEL(totals) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  groups::cluster_group::sync();
  atomicAdd(groups::cluster_group::map_shared_rank(&total, 0),
            static_cast<int>(blockIdx.y * 10 + blockIdx.x));
  groups::cluster_group::sync();
  if (groups::cluster_group::thread_rank() == 0) data[groups::this_grid().cluster_rank()] = total;
}

__global__ void load_box(const CUtensorMap* map) {
  __shared__ __align__(128) int box[4];
  __shared__ std::uint64_t full;
  const auto barrier = static_cast<unsigned>(__cvta_generic_to_shared(&full));
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(box));
  PTX("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 16;" : : "r"(
      barrier));
#define LOAD "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes "
  PTX(LOAD "[%0], [%1, {0}], [%2];" : : "r"(to), "l"(map),
      "r"(barrier));  // map_on_the_host finds bad tensor map
  PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" : : "r"(barrier));
  printf("%d\n", *static_cast<volatile int*>(box));
}

void map_on_the_host(int* data, bool mended) {
  const cuuint64_t side = 1024;
  const cuuint32_t box = 4, step = 1;
  static CUtensorMap map;
  cudaMemset(data, 1, 1);
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, data, &side, &side, &box, &step,
                         {}, {}, {}, {});
  reinterpret_cast<std::uint64_t*>(&map)[1] &= ~(1ULL << 21);  // as CuTe does
  cudaMemcpy(data + 512, &map, sizeof map, cudaMemcpyDefault);
  load_box<<<1, 1>>>(mended ? reinterpret_cast<CUtensorMap*>(data + 512) : &map);
}

template <class Kernel>
cudaError_t launch_clusters(Kernel kernel, dim3 grid, dim3 cluster, unsigned threads, int* data,
                            bool mended) {
  cudaLaunchAttribute shape{.id = cudaLaunchAttributeClusterDimension,
                            .val = {.clusterDim = {cluster.x, cluster.y, cluster.z}}};
  const cudaLaunchConfig_t how{grid, threads, 0, nullptr, &shape, 1};
  return cudaLaunchKernelEx(&how, kernel, data, mended);
}

int main(int argc, char** argv) {
  const auto on = [](auto kernel, unsigned threads, unsigned blocks = 1,
                     unsigned mended_threads = 0) -> test_case {
    return [=](int* data, bool mended) {
      launch_clusters(kernel, blocks, blocks,
                      mended && mended_threads != 0 ? mended_threads : threads, data, mended);
    };
  };
  const auto shapes = [](int* data, bool) {
    for (const dim3 cluster : {dim3(3, 1), dim3(4, 4), dim3(2, 2)}) {
      launch_clusters(totals, {4, 4}, cluster, 1, data, false);
      std::puts(cudaGetErrorName(cudaGetLastError()));
    }
    int all[4];
    cudaMemcpy(all, data, sizeof all, cudaMemcpyDefault);
    std::printf("%d %d %d %d\n", all[0], all[1], all[2], all[3]);
  };
#define ON(kernel, ...) {#kernel, on(kernel, __VA_ARGS__)}
  run_case({ON(odd_stride, 32),
            ON(matrix_past_the_end, 32),
            ON(warps_store_one_matrix, 64),
            ON(half_a_warp_multiplies, 32),
            ON(short_warpgroup, 96, 1, 128),
            ON(too_many_registers, 384),
            ON(wait_without_arrival, 32, 2),
            ON(rank_beyond_the_cluster, 1, 2),
            ON(remote_flag_without_release, 32, 2),
            {"map_on_the_host", map_on_the_host},
            {"shapes", shapes}},
           argc, argv);
}
