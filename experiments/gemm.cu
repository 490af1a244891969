// Tensor cores, and how to keep them fed: a warp's `mma`, copies that run ahead, Hopper's `wgmma`
// with its copy engine, warps that each do one job, and blocks that share their loads.

#include <cuvette/experiment.cuh>

#include <cuda_bf16.h>

#if CUVETTE_GPU
#include <cuvette/cublas.cuh>
#include <cuvette/tensor_map.cuh>
#endif

using bf16 = __nv_bfloat16;

/// C = A Bᵀ, as in a linear layer: both inputs lie along the sum.
struct product {
  cuvette::span<const bf16> a;
  cuvette::span<const bf16> b;
  cuvette::span<bf16> c;
  int side;  ///< a multiple of 8, so that each row is aligned to 16 bytes
};

struct alignas(16) eight {
  bf16 values[8];
};

#if CUVETTE_GPU
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Both `mma` and `wgmma` spread 16x8 sums over a warp like this, four to a lane.
__device__ inline void store_fragment(const product& p, int top, int left, const float* sum) {
  const int lane = threadIdx.x % 32;
  for (int half = 0; half < 2; ++half) {
    const int y = top + half * 8 + lane / 4;
    const int x = left + lane % 4 * 2;
    if (y >= p.side || x >= p.side) continue;
    p.c.as<__nv_bfloat162>()[(std::size_t(y) * p.side + x) / 2] =
        __floats2bfloat162_rn(sum[2 * half], sum[2 * half + 1]);
  }
}

// Eight warps compute a tile of 128x128, each 64x32 of it, from slices that are 32 deep.
namespace ampere {

/// A fifth column moves each row on by four banks, so that `ldmatrix` meets no conflict.
struct slices {
  eight a[128][5];
  eight b[128][5];
};

/// Calls `copy(to, from, inside)` for this thread's share of the slices that start at `k`.
template <class Copy>
__device__ void fetch(slices& to, const product& p, int k, Copy copy) {
  const int column = threadIdx.x % 4;
  const auto fetch_row = [&](eight* row, cuvette::span<const bf16> matrix, int y) {
    const bool inside = y < p.side && k + column * 8 < p.side;
    const std::size_t first = inside ? std::size_t(y) * p.side + k + column * 8 : 0;
    copy(row[column], matrix.as<eight>()[first / 8], inside);
  };
  for (int half = 0; half < 2; ++half) {
    const int row = half * 64 + threadIdx.x / 4;
    fetch_row(to.a[row], p.a, blockIdx.y * 128 + row);
    fetch_row(to.b[row], p.b, blockIdx.x * 128 + row);
  }
}

/// Each lane names one row of four 8x8 matrices, and gets two elements of each.
__device__ inline void load_matrices(unsigned (&to)[4], const eight& row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(shared_address(&row))
               : "memory");
}

struct warp_tile {
  int top = threadIdx.x / 128 * 64;
  int left = threadIdx.x / 32 % 4 * 32;
  float sum[4][4][4] = {};

  __device__ void add(const slices& from) {
    const int lane = threadIdx.x % 32;
    unsigned b[4][4];
#pragma unroll
    for (int x = 0; x < 4; ++x) load_matrices(b[x], from.b[left + x * 8 + lane % 8][lane / 8]);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int y = i % 4;
      const int k = i / 4 * 2;
      unsigned a[4];
      load_matrices(a, from.a[top + y * 16 + lane % 16][k + lane / 16]);
#pragma unroll
      for (int x = 0; x < 4; ++x) {
        float* const d = sum[y][x];
        asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[x][k]), "r"(b[x][k + 1]));
      }
    }
  }

  __device__ void store(const product& p) const {
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      store_fragment(p, blockIdx.y * 128 + top + i / 4 * 16, blockIdx.x * 128 + left + i % 4 * 8,
                     sum[i / 4][i % 4]);
    }
  }
};

}  // namespace ampere

// Two warpgroups compute a tile of 128x256, each 64 rows of it, from slices that are 64 deep.
namespace hopper {

constexpr int height = 128;
constexpr int width = 256;
constexpr int depth = 64;  // 128 bytes, the widest swizzle
constexpr int stages = 4;
constexpr int computing_warps = 8;

/// The copy engine swizzles by address: piece i of a row's eight lies at i ^ row % 8.
template <int Rows>
struct alignas(1024) swizzled {
  eight rows[Rows][8];
};

struct slices {
  swizzled<height> a;
  swizzled<width> b;
};

inline CUtensorMap boxes_of(cuvette::span<const bf16> matrix, unsigned side, unsigned rows) {
  return cuvette::make_tensor_map(matrix, {.size = {side, side},
                                           .box = {depth, rows},
                                           .swizzle = CU_TENSOR_MAP_SWIZZLE_128B,
                                           .promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_256B});
}

/// A phase ends when all its arrivals, and all the bytes that they announced, have come.
struct barrier {
  std::uint64_t state;

  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;"
                 :
                 : "r"(shared_address(this)), "r"(arrivals)
                 : "memory");
  }
  __device__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
                 :
                 : "r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }
  /// At this barrier's twin in a block of the cluster.
  __device__ void arrive_in(int block) {
    asm volatile(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1;"
        "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }"
        :
        : "r"(shared_address(this)), "r"(block)
        : "memory");
  }
  __device__ void wait(unsigned phase) {
    asm volatile(
        "{ .reg .pred over;"
        "  again: mbarrier.try_wait.parity.shared.b64 over, [%0], %1;"
        "  @!over bra again; }"
        :
        : "r"(shared_address(this)), "r"(phase % 2)
        : "memory");
  }
};

/// The copy engine sees a thread's ordinary writes to shared memory only after this.
__device__ inline void fence_for_copy_engine() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// Waits until the cluster's barriers are set up. It orders nothing else, which makes it quick.
__device__ inline void publish_barriers() {
  asm volatile(
      "fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;"
      :
      :
      : "memory");
}

/// Into the same place of each of the cluster's `Blocks`. What lies outside the matrix is zero.
template <int Blocks = 1>
__device__ void load_box(void* to, const CUtensorMap& from, int x, int y, barrier& done) {
  if constexpr (Blocks == 1) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3}], [%4];"
        :
        : "r"(shared_address(to)), "l"(&from), "r"(x), "r"(y), "r"(shared_address(&done))
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
        :
        : "r"(shared_address(to)), "l"(&from), "r"(x), "r"(y), "r"(shared_address(&done)),
          "h"(std::uint16_t((1 << Blocks) - 1))
        : "memory");
  }
}

/// How `wgmma` finds a matrix: its address, 1024 bytes to each next eight rows, and the swizzle.
__device__ inline std::uint64_t descriptor(const eight* row, int piece) {
  return (shared_address(row) % (1 << 18) / 16 + piece) | 1024ULL / 16 << 32 | 1ULL << 62;
}

#define SUMS_4(i) "+f"(sum[i]), "+f"(sum[(i) + 1]), "+f"(sum[(i) + 2]), "+f"(sum[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16((i) + 16), SUMS_16((i) + 32), SUMS_16((i) + 48)

struct warpgroup_tile {
  float sum[128] = {};

  /// Adds the slices' product or, if they are the first, starts afresh with it.
  __device__ void add(const slices& from, int warpgroup, bool first) {
    asm volatile("wgmma.fence.sync.aligned;" : SUMS_64(0), SUMS_64(64)::"memory");
#pragma unroll
    for (int k = 0; k < 8; k += 2) {
      asm volatile(
          "{ .reg .pred keep; setp.ne.b32 keep, %130, 0;"
          "  wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
          "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
          "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
          "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
          "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, "
          "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86, "
          "%87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, "
          "%103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, "
          "%117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
          "}, %128, %129, keep, 1, 1, 0, 0; }"
          : SUMS_64(0), SUMS_64(64)
          : "l"(descriptor(from.a.rows[warpgroup * 64], k)), "l"(descriptor(from.b.rows[0], k)),
            "r"(int{k > 0 || !first}));
    }
    // Naming the sums keeps the compiler from touching them before the wait.
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : SUMS_64(0), SUMS_64(64)::"memory");
  }

  __device__ void store(const product& p, int top, int left) const {
#pragma unroll
    for (int i = 0; i < width / 8; ++i) store_fragment(p, top, left + i * 8, &sum[4 * i]);
  }
};

struct shared_state {
  slices ring[stages];
  swizzled<16> outgoing[computing_warps][2];
  barrier full[stages];   ///< the slot's bytes have arrived
  barrier empty[stages];  ///< all warps have done with the slot
};

__device__ inline shared_state& shared() {
  extern __shared__ shared_state dynamic_memory[];
  return dynamic_memory[0];
}

__global__ void __launch_bounds__(256, 1)
    one_tile(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
             product p) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  shared_state& s = shared();
  const int top = blockIdx.y * height;
  const int left = blockIdx.x * width;
  const int steps = cuvette::ceil_div(p.side, depth);
  const auto fetch = [&](int step) {
    if (threadIdx.x != 0 || step >= steps) return;
    const int slot = step % stages;
    s.full[slot].arrive_and_expect(sizeof(slices));
    load_box(&s.ring[slot].a, a, step * depth, top, s.full[slot]);
    load_box(&s.ring[slot].b, b, step * depth, left, s.full[slot]);
  };
  if (threadIdx.x == 0) {
    for (barrier& each : s.full) each.init(1);
    fence_for_copy_engine();
  }
  for (int step = 0; step < stages; ++step) fetch(step);
  __syncthreads();

  warpgroup_tile tile;
  for (int step = 0; step < steps; ++step) {
    s.full[step % stages].wait(step / stages);
    tile.add(s.ring[step % stages], threadIdx.x / 128, step == 0);
    __syncthreads();
    fetch(step + stages);
  }
  tile.store(p, top + threadIdx.x / 32 * 16, left);
#endif
}

/// Calls `work(top, left)` for each of this block's tiles. A cluster's blocks lie above each other.
/// Tiles go to and fro in bands of 2048 rows, so those in work at once share most of their input.
template <int Blocks, class Work>
__device__ void for_each_tile(int side, Work work) {
  constexpr int band = 2048 / (height * Blocks);
  const int down = cuvette::ceil_div(side, height * Blocks);
  const int across = cuvette::ceil_div(side, width);
  for (int i = blockIdx.x / Blocks; i < down * across; i += gridDim.x / Blocks) {
    const int first = i / (band * across) * band;
    const int rows = min(band, down - first);
    const int y = first + (i - first * across) % rows;
    const int x = (i - first * across) / rows;
    work((y * Blocks + blockIdx.x % Blocks) * height,
         (first / band % 2 == 0 ? x : across - 1 - x) * width);
  }
}

/// One thread keeps the ring full. Each block fetches a share of B, for the whole cluster.
template <int Blocks>
__device__ void produce(const CUtensorMap& a, const CUtensorMap& b, int side) {
  shared_state& s = shared();
  const int share = blockIdx.x % Blocks * (width / Blocks);
  const int steps = cuvette::ceil_div(side, depth);
  unsigned turn = 0;
  bool backwards = false;  // every other tile starts at the end that L2 still holds
  for_each_tile<Blocks>(side, [&](int top, int left) {
    for (int step = 0; step < steps; ++step, ++turn) {
      const unsigned slot = turn % stages;
      const int k = (backwards ? steps - 1 - step : step) * depth;
      s.empty[slot].wait(turn / stages - 1);  // the phase before the first counts as over
      s.full[slot].arrive_and_expect(sizeof(slices));
      load_box(&s.ring[slot].a, a, k, top, s.full[slot]);
      load_box<Blocks>(s.ring[slot].b.rows[share], b, k, left + share, s.full[slot]);
    }
    backwards = !backwards;
  });
  // A block must not leave while another has yet to signal it.
  for (int i = 0; i < stages; ++i, ++turn) s.empty[turn % stages].wait(turn / stages - 1);
}

/// A warp's 16 rows of a tile, rounded to bf16. They leave while the next tile is under way.
struct finished_rows {
  static constexpr int parts = width / 64;
  unsigned pairs[width / 4];
  int top = -1;
  int left = 0;

  __device__ void take(const warpgroup_tile& from, int y, int x) {
    top = y;
    left = x;
#pragma unroll
    for (int i = 0; i < width / 4; ++i) {
      asm("cvt.rn.bf16x2.f32 %0, %2, %1;"
          : "=r"(pairs[i])
          : "f"(from.sum[2 * i]), "f"(from.sum[2 * i + 1]));
    }
  }

  /// 64 columns go through shared memory to the copy engine, which clips them to the matrix.
  __device__ void send(int part, swizzled<16> (&buffers)[2], const CUtensorMap& to) const {
    if (top < 0) return;
    const int lane = threadIdx.x % 32;
    swizzled<16>& via = buffers[part % 2];
    // The store before the last may still be reading this buffer.
    if (lane == 0) asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned* const four = &pairs[16 * part + 4 * i];
      const unsigned row = shared_address(&via.rows[lane % 16][(2 * i + lane / 16) ^ (lane % 8)]);
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                   :
                   : "r"(row), "r"(four[0]), "r"(four[1]), "r"(four[2]), "r"(four[3])
                   : "memory");
    }
    fence_for_copy_engine();
    __syncwarp();
    if (lane != 0) return;
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
        "cp.async.bulk.commit_group;"
        :
        : "l"(&to), "r"(left + part * 64), "r"(top), "r"(shared_address(&via))
        : "memory");
  }
};

/// The two warpgroups take turns at the tensor cores, so each has time for a part between steps.
template <int Blocks>
__device__ void consume(const CUtensorMap& c, int side, int warp) {
  shared_state& s = shared();
  const int lane = threadIdx.x % 32;
  const int steps = cuvette::ceil_div(side, depth);
  warpgroup_tile tile;
  finished_rows last;
  unsigned turn = 0;
  const auto add = [&](int step) {
    const unsigned slot = turn % stages;
    s.full[slot].wait(turn++ / stages);
    tile.add(s.ring[slot], warp / 4, step == 0);
    if (lane < Blocks) s.empty[slot].arrive_in(lane);  // every block writes into this slot
  };
  for_each_tile<Blocks>(side, [&](int top, int left) {
#pragma unroll
    for (int step = 0; step < last.parts; ++step) {
      if (step < steps) add(step);
      last.send(step, s.outgoing[warp], c);
    }
#pragma unroll 1
    for (int step = last.parts; step < steps; ++step) add(step);
    last.take(tile, top + warp * 16, left);
  });
#pragma unroll
  for (int part = 0; part < last.parts; ++part) last.send(part, s.outgoing[warp], c);
  if (lane == 0) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

template <int Blocks>
__global__ void __launch_bounds__(384, 1)
    many_tiles(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
               const __grid_constant__ CUtensorMap c, int side) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  if (threadIdx.x == 0) {
    for (barrier& each : shared().full) each.init(1);
    for (barrier& each : shared().empty) each.init(computing_warps * Blocks);
    fence_for_copy_engine();
  }
  publish_barriers();
  // The shuffle tells the compiler that all lanes agree, so it may use the uniform registers.
  const int warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
  if (warp < computing_warps) {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");  // from 168, with the producer's
    consume<Blocks>(c, side, warp);
  } else {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == computing_warps * 32) produce<Blocks>(a, b, side);
  }
#endif
}

}  // namespace hopper
#endif

struct gemm : cuvette::experiment<gemm> {
  static constexpr auto description = "bf16 product of two square matrices of n elements";

  // `check` gets sides of 152, 216 and 264. The last wraps the ring, and has two tiles for a block.
  struct params {
    cuvette::size_axis n{.gpu = 1 << 24, .cpu = 69'000, .multiple_of = 23'000};
  };
  using args = product;

  static args arguments(cuvette::workspace& memory, params p) {
    const double root = std::sqrt(static_cast<double>(p.n));
    const std::size_t side = static_cast<std::size_t>(std::ceil(root / 8)) * 8;
    return {memory.input<bf16>("a", side * side), memory.input<bf16>("b", side * side),
            memory.output<bf16>("c", side * side), static_cast<int>(side)};
  }

  static double flops(const args& p) { return 2 * std::pow(p.side, 3); }

  /// One step of bf16, where the rounding fell the other way, and the drift of a sum in FP32.
  static cuvette::tolerance tolerance(const args& p) { return {0x1p-7, 0x1p-20 * p.side}; }

  static void reference(args p) {
    const std::size_t side = p.side;
    for (std::size_t i = 0; i < p.c.size(); ++i) {
      double sum = 0;
      for (std::size_t k = 0; k < side; ++k)
        sum += float(p.a[i / side * side + k]) * float(p.b[i % side * side + k]);
      p.c[i] = bf16(float(sum));
    }
  }

  static dim3 blocksize() { return {8, 32}; }
  static cuvette::extent gridsize(const args& p, dim3 block) {
    return cuvette::grid_covering({p.side, p.side}, block);
  }

  __device__ static void kernel(args p) {
    const std::int64_t x = cuvette::thread_cell().x;
    const std::int64_t y = cuvette::thread_cell().y;
    if (x >= p.side || y >= p.side) return;
    float sum = 0;
    for (int k = 0; k < p.side; k += 8) {
      const eight a = p.a.as<eight>()[(y * p.side + k) / 8];
      const eight b = p.b.as<eight>()[(x * p.side + k) / 8];
      for (int i = 0; i < 8; ++i) sum += float(a.values[i]) * float(b.values[i]);
    }
    p.c[y * p.side + x] = bf16(sum);
  }

  // One instruction of a warp multiplies 16x16 by 16x8. But the warps stand still while they fetch.
  struct mma {
    static constexpr cuvette::architecture needs{"80"};
#if CUVETTE_GPU
    static constexpr cuvette::launch_bounds launch_bounds{.max_threads = 256, .min_blocks = 2};
    static int blocksize() { return 256; }
    static cuvette::extent gridsize(const args& p) {
      return cuvette::grid_covering({p.side, p.side}, {128, 128});
    }

    __device__ static void kernel(args p) {
      __shared__ ampere::slices slices;
      ampere::warp_tile tile;
      for (int k = 0; k < p.side; k += 32) {
        fetch(slices, p, k,
              [](eight& to, const eight& from, bool inside) { to = inside ? from : eight{}; });
        __syncthreads();
        tile.add(slices);
        __syncthreads();
      }
      tile.store(p);
    }
#endif
  };

  // Asynchronous copies run three slices ahead, and need no registers on the way.
  struct pipelined : mma {
#if CUVETTE_GPU
    static constexpr int stages = 4;
    static std::size_t shared_bytes() { return stages * sizeof(ampere::slices); }

    __device__ static void kernel(args p) {
      extern __shared__ ampere::slices ring[];
      const auto start = [&](int step) {
        fetch(ring[step % stages], p, step * 32, [](eight& to, const eight& from, bool inside) {
          // What it does not read of the 16 bytes, it fills with zeros.
          asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                       :
                       : "r"(shared_address(&to)), "l"(&from), "r"(inside ? 16 : 0)
                       : "memory");
        });
        asm volatile("cp.async.commit_group;" ::: "memory");
      };
      for (int step = 0; step < stages - 1; ++step) start(step);
      ampere::warp_tile tile;
      for (int step = 0; step * 32 < p.side; ++step) {
        asm volatile("cp.async.wait_group %0;" ::"n"(stages - 2) : "memory");
        __syncthreads();  // this step's slices are whole, and all have done with the last one's
        start(step + stages - 1);
        tile.add(ring[step % stages]);
      }
      asm volatile("cp.async.wait_all;" ::: "memory");
      tile.store(p);
    }
#endif
  };

  // One thread has whole slices copied, and the tensor cores read them from shared memory.
  struct wgmma {
    static constexpr cuvette::architecture needs{"90a"};
#if CUVETTE_GPU
    static int blocksize() { return 256; }
    static std::size_t shared_bytes() { return sizeof(hopper::shared_state); }
    static cuvette::extent gridsize(const args& p) {
      return cuvette::grid_covering({p.side, p.side}, {hopper::width, hopper::height});
    }
    static cuvette::kernel_call call(args p) {
      using namespace hopper;
      return {one_tile, boxes_of(p.a, p.side, height), boxes_of(p.b, p.side, width), p};
    }
#endif
  };

  template <int Blocks>
  struct persistent : wgmma {
#if CUVETTE_GPU
    static int blocksize() { return 384; }
    /// The fewest clusters that need no more rounds than a full device would.
    static std::int64_t gridsize(const args& p) {
      const cuvette::extent tile{hopper::width, hopper::height * Blocks};
      const std::int64_t tiles = cuvette::grid_covering({p.side, p.side}, tile).count();
      const auto rounds = cuvette::ceil_div(tiles, cuvette::device().multiprocessors / Blocks);
      return Blocks * cuvette::ceil_div(tiles, rounds);
    }
    static cuvette::kernel_call call(args p) {
      using namespace hopper;
      return cuvette::kernel_call{many_tiles<Blocks>, boxes_of(p.a, p.side, height),
                                  boxes_of(p.b, p.side, width / Blocks), boxes_of(p.c, p.side, 16),
                                  p.side}
          .cluster(Blocks);
    }
#endif
  };

  // A block stays for many tiles. One warp fetches and the others compute, with no barrier for all.
  struct specialized : persistent<1> {};

  // Two blocks share their slices of B. A third less comes from L2, but an H200 is no faster.
  struct optimized : persistent<2> {};

  struct library {
    static constexpr auto name = "cublas";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    // cuBLAS stores by columns, so it computes Cᵀ = B Aᵀ.
    static void run(args p, cuvette::stream_view stream) {
      const float one = 1;
      const float zero = 0;
      const int n = p.side;
      cublasHandle_t handle = cuvette::cublas(stream);
      // By default it may split a sum, and add up the parts in bf16.
      cuvette::require_success(
          cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
      cuvette::require_success(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one,
                                            p.b.data(), CUDA_R_16BF, n, p.a.data(), CUDA_R_16BF, n,
                                            &zero, p.c.data(), CUDA_R_16BF, n, CUBLAS_COMPUTE_32F,
                                            CUBLAS_GEMM_DEFAULT));
    }
#endif
  };

  using variants = cuvette::variants<mma, pipelined, wgmma, specialized, optimized, library>;
  using reference_variant = library;
};
