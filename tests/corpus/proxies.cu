// Memory that threads write, and that the copy engine or the tensor cores read.

#include "hopper.cuh"

#if CUVETTE_GPU

/// A store writes whole pieces of 16 bytes, so the box in which a ragged tensor ends is left to
/// threads.
__device__ inline bool is_ragged(copy_args a, unsigned quarter) {
  return a.out.size() % 4 != 0 && corner(quarter) == a.out.size() / box * box;
}

/// Of the block's four boxes. All lanes of a warp make the same stores, as in CUTLASS.
__device__ inline void store_tile(copy_args a, const maps& m, const float* tile,
                                  bool minds_the_end = true) {
  for (unsigned i = 0; i < 4; ++i) {
    if (minds_the_end && is_ragged(a, i)) {
      if (threadIdx.x / box == i) a.store(tile[threadIdx.x]);
    } else if (threadIdx.x < 32) {
      store_box(m.out, corner(i), &tile[std::size_t{i} * box]);
    }
  }
  commit_stores();
  wait_for_stores();
}

template <class Twin>
struct store_without_fence : on_hopper<store_without_fence<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ alignas(128) float tile[block];
    tile[threadIdx.x] = a.load();
    if (fix<Twin>) fence_proxy();
    __syncthreads();
    store_tile(a, m, tile);
  }
};

template <class Twin>
struct fence_before_write : on_hopper<fence_before_write<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ alignas(128) float tile[block];
    if (!fix<Twin>) fence_proxy();
    tile[threadIdx.x] = a.load();
    if (fix<Twin>) fence_proxy();
    __syncthreads();
    store_tile(a, m, tile);
  }
};

// One thread's fence serves all, once it has seen their writes.
template <class Twin>
struct one_fence_too_early : on_hopper<one_fence_too_early<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ alignas(128) float tile[block];
    tile[threadIdx.x] = a.load();
    if (!fix<Twin> && threadIdx.x == 0) fence_proxy();
    __syncthreads();
    if (fix<Twin> && threadIdx.x == 0) fence_proxy();
    store_tile(a, m, tile);
  }
};

template <class Twin>
struct store_past_ragged_end : on_hopper<store_past_ragged_end<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ alignas(128) float tile[block];
    tile[threadIdx.x] = a.load();
    fence_proxy();
    __syncthreads();
    store_tile(a, m, tile, fix<Twin>);
  }
};

template <class Twin>
struct fence_of_other_space : on_hopper<fence_of_other_space<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ alignas(128) float tile[block];
    __shared__ mbarrier full;
    a.spare[cuvette::thread_index()] = a.load();
    if constexpr (fix<Twin>) PTX("fence.proxy.async.global;" : :);
    fence_proxy();
    init_for_all(1, full);
    if (threadIdx.x == 0) {
      arrive_expecting(full, sizeof tile);
      PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
          "[%3];" : : "r"(shared(tile)),
          "l"(&a.spare[owned_by(0)]), "n"(sizeof tile), "r"(shared(&full)));
    }
    wait(full, 0);
    a.store(tile[threadIdx.x]);
  }
};

/// Stores the block's boxes through one stage. `settle` is to make that free again.
template <class Settle>
__device__ void store_by_steps(copy_args a, const maps& m, const Settle& settle) {
  __shared__ alignas(128) float stage[box];
  for (unsigned step = 0; step < 4; ++step) {
    if (threadIdx.x < box) stage[threadIdx.x] = a.load(corner(step) + threadIdx.x);
    fence_proxy();
    __syncthreads();
    if (is_ragged(a, step)) {
      if (threadIdx.x < box) a.store(stage[threadIdx.x], corner(step) + threadIdx.x);
    } else if (threadIdx.x == 0) {
      store_box(m.out, corner(step), stage);
    }
    settle();
  }
  commit_stores();
  wait_for_stores();
}

template <class Twin>
struct source_reused_at_once : on_hopper<source_reused_at_once<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    store_by_steps(a, m, [] {
      commit_stores();
      wait_for_stores<fix<Twin> ? 0 : 1>();
      __syncthreads();
    });
  }
};

template <class Twin>
struct store_not_committed : on_hopper<store_not_committed<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    store_by_steps(a, m, [] {
      if (fix<Twin>) commit_stores();
      wait_for_stores();
      __syncthreads();
    });
  }
};

// Only the thread that made a copy has it in its groups.
template <class Twin>
struct others_wait_for_store : on_hopper<others_wait_for_store<Twin>> {
  __device__ static void body(copy_args a, const maps& m) {
    store_by_steps(a, m, [] {
      commit_stores();
      wait_for_stores();
      if (fix<Twin>) __syncthreads();
    });
  }
};

/// A product of ones, whose every element is 16. Both factors lie in one place.
struct product {
  float sums[4] = {};

  __device__ static unsigned* ones() {
    __shared__ alignas(128) unsigned pairs[512];
    return pairs;
  }

  __device__ static void write_factors(unsigned pair = 0x3F80'3F80) {
    ones()[threadIdx.x] = ones()[threadIdx.x + block] = pair;
  }

  __device__ static void prepare() {
    write_factors();
    fence_proxy();
    __syncthreads();
  }

  __device__ static void fence() { PTX("wgmma.fence.sync.aligned;" : :); }
  __device__ static void commit() { PTX("wgmma.commit_group.sync.aligned;" : :); }

  __device__ void start() {
    [[maybe_unused]] const std::uint64_t descriptor =
        (shared(ones()) & 0x3FFFF) >> 4 | 8 << 16 | 16ULL << 32;
    PTX("wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, "
        "0;" : "+f"(sums[0]),
        "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "l"(descriptor));
  }

  template <int Pending = 0>
  __device__ void finish() {
    PTX("wgmma.wait_group.sync.aligned %4;" : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]),
        "+f"(sums[3]) : "n"(Pending));
  }

  __device__ void launch() {
    fence();
    start();
    commit();
  }

  __device__ float one() const { return sums[0] / 16; }
};

template <class Twin>
struct product_without_proxy_fence : on_hopper<product_without_proxy_fence<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::write_factors();
    if (fix<Twin>) fence_proxy();
    __syncthreads();
    product p;
    p.launch();
    p.finish();
    a.store(a.load() * p.one());
  }
};

template <class Twin>
struct factors_reused_in_flight : on_hopper<factors_reused_in_flight<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::prepare();
    product p;
    p.launch();
    if (fix<Twin>) p.finish();
    __syncthreads();
    product::write_factors(0);
    p.finish();
    a.store(a.load() * p.one());
  }
};

template <class Twin>
struct sums_read_before_wait : on_hopper<sums_read_before_wait<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::prepare();
    product p;
    p.launch();
    if (fix<Twin>) p.finish();
    a.store(a.load() * p.sums[0] / 16);
    p.finish();
  }
};

template <class Twin>
struct wait_leaves_it_pending : on_hopper<wait_leaves_it_pending<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::prepare();
    product first, second;
    first.launch();
    second.launch();
    first.finish<1>();
    a.store(a.load() * (fix<Twin> ? first : second).sums[0] / 16);
    second.finish();
  }
};

template <class Twin>
struct product_not_committed : on_hopper<product_not_committed<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::prepare();
    product p;
    product::fence();
    p.start();
    if (fix<Twin>) product::commit();
    p.finish();
    a.store(a.load() * p.sums[0] / 16);
    product::commit();
    p.finish();
  }
};

template <class Twin>
struct sum_reset_in_flight : on_hopper<sum_reset_in_flight<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::prepare();
    product p;
    p.launch();
    if (fix<Twin>) p.finish();
    p.sums[0] = 0;
    p.launch();
    p.finish();
    a.store(a.load() * p.one());
  }
};

template <class Twin>
struct product_without_fence : on_hopper<product_without_fence<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    product::prepare();
    product p;
    if (fix<Twin>) product::fence();
    p.start();
    product::commit();
    p.finish();
    a.store(a.load() * p.one());
  }
};

/// A warp's lines of 16 bytes come back as they lie.
__device__ inline float load_matrix([[maybe_unused]] const float* line) {
  float value = 0;
  PTX("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(
      reinterpret_cast<unsigned&>(value)) : "r"(shared(line)));
  return value;
}

template <class Twin>
struct misaligned_matrix : on_hopper<misaligned_matrix<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ alignas(16) float tile[block / 4][fix<Twin> ? 8 : 6];
    tile[threadIdx.x / 4][threadIdx.x % 4] = a.load();
    __syncthreads();
    a.store(load_matrix(tile[threadIdx.x / 32 * 8 + threadIdx.x % 8]));
  }
};

template <class Twin>
struct matrix_after_exit : on_hopper<matrix_after_exit<Twin>> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ alignas(16) float tile[block / 4][4];
    tile[threadIdx.x / 4][threadIdx.x % 4] = a.load();
    __syncthreads();
    if (!fix<Twin> && cuvette::thread_index() >= a.in.size()) return;
    a.store(load_matrix(tile[threadIdx.x / 32 * 8 + threadIdx.x % 8]));
  }
};

#endif

struct proxies : copy_problem<proxies> {
#if CUVETTE_GPU
  using variants =
      twins<store_without_fence, fence_before_write, one_fence_too_early, store_past_ragged_end,
            fence_of_other_space, source_reused_at_once, store_not_committed, others_wait_for_store,
            product_without_proxy_fence, factors_reused_in_flight, sums_read_before_wait,
            wait_leaves_it_pending, product_not_committed, sum_reset_in_flight,
            product_without_fence, misaligned_matrix, matrix_after_exit>;
#endif
};
