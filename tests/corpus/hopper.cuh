#pragma once

// What the kernels for Hopper share: its instructions, and a launch with tensor maps.

#include "twins.cuh"

#if CUVETTE_GPU
#include <cuvette/tensor_map.cuh>

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define PTX(...) __trap()
#endif

#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used

/// A box is a quarter of a block's elements.
inline constexpr unsigned box = block / 4;
inline constexpr unsigned box_bytes = box * sizeof(float);

struct maps {
  CUtensorMap in, out;
};

template <class Kernel>
__global__ void enter(copy_args a, const __grid_constant__ maps tensors) {
  Kernel::body(a, tensors);
}

/// The base of a kernel's tag, which has a `body`.
template <class Kernel, int Cluster = 1>
struct on_hopper {
  static constexpr cuvette::architecture needs = "90a";
  static int blocksize() { return block; }
  static std::size_t gridsize(copy_args a) {
    return cuvette::ceil_div(a.in.size(), block * Cluster) * Cluster;
  }

  static maps tensors(copy_args a) {
    const cuvette::tensor_tiling tiling{.size = {a.in.size()}, .box = {box}};
    return {make_tensor_map(a.in, tiling), make_tensor_map(a.out, tiling)};
  }

  static cuvette::kernel_call call(copy_args a) {
    return cuvette::kernel_call{enter<Kernel>, a, Kernel::tensors(a)}.cluster(Cluster);
  }
};

using mbarrier = std::uint64_t;

__device__ inline unsigned shared(const void* address) {
  return static_cast<unsigned>(__cvta_generic_to_shared(address));
}

__device__ inline void init(mbarrier& barrier, unsigned arrivals) {
  PTX("mbarrier.init.shared.b64 [%0], %1;" : : "r"(shared(&barrier)), "r"(arrivals));
}

__device__ inline void arrive(mbarrier& barrier) {
  PTX("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(shared(&barrier)));
}

__device__ inline void arrive_expecting(mbarrier& barrier, unsigned bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(shared(&barrier)), "r"(bytes));
}

__device__ inline void wait(mbarrier& barrier, unsigned parity) {
  for (unsigned done = 0; done == 0;) {
    PTX("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], %2; selp.b32 "
        "%0, 1, 0, p; }" : "=r"(done) : "r"(shared(&barrier)),
        "r"(parity));
  }
}

__device__ inline void fence_proxy() { PTX("fence.proxy.async.shared::cta;" : :); }

/// Thread 0 sets them up for the block.
template <class... Barriers>
__device__ void init_for_all(unsigned arrivals, Barriers&... barriers) {
  if (threadIdx.x == 0) (init(barriers, arrivals), ...);
  __syncthreads();
}

/// The first element of one of the block's four boxes.
__device__ inline unsigned corner(unsigned quarter) { return blockIdx.x * block + quarter * box; }

__device__ inline void load_box(float* to, const CUtensorMap& map, unsigned first,
                                mbarrier& barrier) {
  PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
      "{%2}], [%3];" : : "r"(shared(to)),
      "l"(&map), "r"(first), "r"(shared(&barrier)));
}

__device__ inline void store_box(const CUtensorMap& map, unsigned first, const float* from) {
  PTX("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];" : : "l"(&map),
      "r"(first), "r"(shared(from)));
}

__device__ inline void commit_stores() { PTX("cp.async.bulk.commit_group;" : :); }

template <int Pending = 0>
__device__ void wait_for_stores() {
  PTX("cp.async.bulk.wait_group.read %0;" : : "n"(Pending));
}

#endif
