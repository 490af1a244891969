// Pairs of blocks that use each other's shared memory.

#include "hopper.cuh"

#if CUVETTE_GPU

__device__ inline void sync_cluster() { PTX("barrier.cluster.arrive; barrier.cluster.wait;" : :); }

/// The other block's copy of a shared variable.
template <class T>
__device__ T* of_peer(T* own) {
  PTX("mapa.u64 %0, %0, %1;" : "+l"(own) : "r"(1 - blockIdx.x % 2));
  return own;
}

__device__ inline std::size_t peers_index() { return cuvette::thread_index() ^ block; }

template <class Twin>
struct peer_exits_early : on_hopper<peer_exits_early<Twin>, 2> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ float tile[block];
    tile[threadIdx.x] = a.load(peers_index());
    sync_cluster();
    a.store(of_peer(tile)[threadIdx.x]);
    if (fix<Twin>) sync_cluster();
  }
};

template <class Twin>
struct peer_not_started : on_hopper<peer_not_started<Twin>, 2> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ float tile[block];
    if (fix<Twin>) sync_cluster();
    of_peer(tile)[threadIdx.x] = a.load(peers_index());
    sync_cluster();
    a.store(tile[threadIdx.x]);
  }
};

template <class Twin>
struct barrier_of_one_block : on_hopper<barrier_of_one_block<Twin>, 2> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ float tile[block];
    sync_cluster();
    tile[threadIdx.x] = a.load(peers_index());
    fix<Twin> ? sync_cluster() : __syncthreads();
    a.store(of_peer(tile)[threadIdx.x]);
    sync_cluster();
  }
};

template <class Twin>
struct relaxed_arrival : on_hopper<relaxed_arrival<Twin>, 2> {
  __device__ static void body(copy_args a, const maps&) {
    __shared__ float tile[block];
    sync_cluster();
    of_peer(tile)[threadIdx.x] = a.load(peers_index());
    if constexpr (fix<Twin>) PTX("fence.acq_rel.cluster;" : :);
    PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" : :);
    a.store(tile[threadIdx.x]);
  }
};

/// A stage that the first block of the pair fills for both, with a box of each block's in turn.
struct shared_stage {
  alignas(128) float stage[box];
  mbarrier full, empty;

  __device__ void set_up() {
    if (threadIdx.x == 0) init(full, 1), init(empty, 1);
    sync_cluster();
  }

  __device__ void fill([[maybe_unused]] const maps& m, [[maybe_unused]] unsigned step) {
    if (threadIdx.x == 0) arrive_expecting(full, box_bytes);
    if (threadIdx.x != 0 || blockIdx.x % 2 != 0) return;
    PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
        "cluster [%0], [%1, {%2}], [%3], %4;" : : "r"(shared(stage)),
        "l"(&m.in), "r"(corner(step)), "r"(shared(&full)), "h"(std::uint16_t{3}));
  }

  __device__ void drain(copy_args a, unsigned step) const {
    if (step / 4 == blockIdx.x % 2 && threadIdx.x < box)
      a.store(stage[threadIdx.x], corner(step % 4) + threadIdx.x);
  }

  /// Tells the first block that the second has read its stage.
  __device__ void release() {
    __syncthreads();
    if (threadIdx.x != 0 || blockIdx.x % 2 == 0) return;
    PTX("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, 0; "
        "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [there]; }" : : "r"(
            shared(&empty)));
  }
};

template <class Twin>
struct multicast_over_peers_stage : on_hopper<multicast_over_peers_stage<Twin>, 2> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ shared_stage s;
    s.set_up();
    for (unsigned step = 0; step < 8; ++step) {
      s.fill(m, step);
      wait(s.full, step % 2);
      sync_cluster();
      s.drain(a, step);
      fix<Twin> ? sync_cluster() : __syncthreads();
    }
  }
};

template <class Twin>
struct last_release_not_awaited : on_hopper<last_release_not_awaited<Twin>, 2> {
  __device__ static void body(copy_args a, const maps& m) {
    __shared__ shared_stage s;
    s.set_up();
    for (unsigned step = 0; step < 8; ++step) {
      s.fill(m, step);
      wait(s.full, step % 2);
      s.drain(a, step);
      s.release();
      if (blockIdx.x % 2 == 0 && threadIdx.x == 0 && (fix<Twin> || step < 7))
        wait(s.empty, step % 2);
    }
  }
};

#endif

struct clusters : copy_problem<clusters> {
#if CUVETTE_GPU
  using variants = twins<peer_exits_early, peer_not_started, barrier_of_one_block, relaxed_arrival,
                         multicast_over_peers_stage, last_release_not_awaited>;
#endif
};
