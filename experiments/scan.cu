// A prefix sum. Each tile needs the sum of all before it, which plainly takes a second pass over
// the data. Blocks that hand that sum on through memory need only one, if they do not queue up for
// it.

#include <cuvette/experiment.cuh>

#if CUVETTE_GPU
#include <cub/device/device_scan.cuh>
#endif

/// What a tile tells the later ones. A flag and its sum share one word, so nobody can see one
/// without the other, and no fence is needed. PTX takes a volatile access for a relaxed atomic one.
/// Each has a cache line to itself, since L2 serves the many who poll one line in turn.
struct alignas(128) report {
  using word = unsigned long long;
  static constexpr word of_tile = 1ULL << 32;    // the sum of this tile alone
  static constexpr word of_prefix = 2ULL << 32;  // and with all before it

  __device__ void post(word flag, unsigned sum) volatile { bits = flag | sum; }

  __device__ word await() const volatile {
    word seen = bits;
    while (seen == 0) seen = bits;
    return seen;
  }

  word bits;
};

struct scan : cuvette::experiment<scan> {
  static constexpr auto description = "Inclusive prefix sum of 32-bit integers, which wrap around";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 28, .cpu = 1 << 16};
  static constexpr int block = 256;
  static constexpr int quads = 8;  // of four values, in each thread
  static constexpr std::size_t tile_size = std::size_t{4} * quads * block;
  static constexpr int lead = 96;  // tiles by which the prefetch runs ahead: 3 MiB

  struct args {
    cuvette::span<const unsigned> in;
    cuvette::span<unsigned> out;
    cuvette::span<char> temporary;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<unsigned>("in", n), memory.output<unsigned>("out", n),
            memory.scratch<char>("temporary", n / 32 + 4096)};
  }

  static void reference(args a) {
    unsigned sum = 0;
    for (std::size_t i = 0; i < a.in.size(); ++i) a.out[i] = sum += a.in[i];
  }

  // Each block scans its own values, the blocks' sums are scanned in turn, and those are added on.
  static void run(args a, cuvette::stream_view stream);

  // One pass, but each tile waits for the one before it: a round trip to L2 for each.
  struct chained {
    static void run(args a, cuvette::stream_view stream);
    __device__ static unsigned sum_before(report* tiles, int tile, unsigned own);
  };

  // Decoupled look-back: a tile posts its own sum at once, and adds up those before it, 32 at a
  // time, until it meets a tile that knows its prefix.
  struct optimized {
    static void run(args a, cuvette::stream_view stream);
    __device__ static unsigned sum_before(report* tiles, int tile, unsigned own);
  };

  struct library {
    static constexpr auto name = "cub";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      std::size_t bytes = a.temporary.size();
      cuvette::require_success(cub::DeviceScan::InclusiveSum(a.temporary.data(), bytes, a.in.data(),
                                                             a.out.data(), a.in.size(), stream));
    }
#endif
  };

  using variants = cuvette::variants<chained, optimized, library>;
};

__global__ void scan_blocks(cuvette::span<const unsigned> in, unsigned* out, unsigned* sums) {
  __shared__ unsigned partial[scan::block];
  const std::size_t i = cuvette::thread_index();
  unsigned sum = i < in.size() ? in[i] : 0;
  for (unsigned step = 1; step < scan::block; step *= 2) {
    partial[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= step) sum += partial[threadIdx.x - step];
    __syncthreads();
  }
  if (i < in.size()) out[i] = sum;
  if (threadIdx.x == scan::block - 1) sums[blockIdx.x] = sum;
}

__global__ void add_earlier_blocks(cuvette::span<unsigned> out, const unsigned* sums) {
  const std::size_t i = cuvette::thread_index();
  if (blockIdx.x > 0 && i < out.size()) out[i] += sums[blockIdx.x - 1];
}

void scan_by_levels(cuvette::span<const unsigned> in, cuvette::span<unsigned> out, unsigned* spare,
                    cuvette::stream_view stream) {
  const cuvette::span<unsigned> sums(spare, cuvette::ceil_div(in.size(), scan::block));
  const cuvette::geometry shape{.grid = sums.size(), .block = scan::block};
  cuvette::launch(scan_blocks, shape, stream, in, out, sums);
  if (sums.size() == 1) return;
  scan_by_levels(sums, sums, sums.end(), stream);
  cuvette::launch(add_earlier_blocks, shape, stream, out, sums);
}

void scan::run(args a, cuvette::stream_view stream) {
  scan_by_levels(a.in, a.out, a.temporary.as<unsigned>().data(), stream);
}

constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ unsigned warp_scan(unsigned value) {
  for (unsigned step = 1; step < 32; step *= 2) {
    const unsigned below = __shfl_up_sync(all_lanes, value, step);
    if (threadIdx.x % 32 >= step) value += below;
  }
  return value;
}

__device__ unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return __shfl_sync(all_lanes, warp_scan(value), 31);
#endif
}

// These two are called by a whole warp.
__device__ unsigned scan::chained::sum_before(report* tiles, int tile, unsigned /*own*/) {
  return tile > 0 ? static_cast<unsigned>(tiles[tile - 1].await()) : 0;
}

__device__ unsigned scan::optimized::sum_before(report* tiles, int tile, unsigned own) {
  const int lane = static_cast<int>(threadIdx.x);
  if (lane == 0) tiles[tile].post(report::of_tile, own);
  unsigned sum = 0;
  unsigned with_prefix = 0;  // a bit for each lane
  for (int earlier = tile - 1 - lane; with_prefix == 0; earlier -= 32) {
    const report::word seen = earlier >= 0 ? tiles[earlier].await() : report::of_prefix;
    with_prefix = __ballot_sync(all_lanes, seen >= report::of_prefix);
    if ((with_prefix & ((1U << lane) - 1)) == 0) sum += static_cast<unsigned>(seen);
  }
  return warp_sum(sum);
}

/// Values 4i to 4i+3, with zeros beyond the end.
__device__ uint4 four_at(cuvette::span<const unsigned> in, std::size_t i) {
  const auto at = [&](std::size_t j) { return j < in.size() ? in[j] : 0; };
  return {at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3)};
}

/// Brings it into L2, so that DRAM stays busy while blocks wait for each other.
__device__ void prefetch_tile(cuvette::span<const unsigned> in, std::size_t tile) {
  static_assert(scan::tile_size * sizeof(unsigned) == std::size_t{128} * scan::block);
  const std::size_t line = tile * scan::tile_size + std::size_t{32} * threadIdx.x;
  if (line >= in.size()) return;
#if CUVETTE_GPU
  asm volatile("prefetch.global.L2 [%0];" : : "l"(&in[line]));
#endif
}

template <class Variant, bool Whole>
__device__ void scan_tile(const scan::args& a, report* tiles, int tile) {
  __shared__ unsigned of_warp[scan::block / 32];
  __shared__ unsigned before_tile;
  const unsigned lane = threadIdx.x % 32;
  const unsigned warp = threadIdx.x / 32;
  const std::size_t first =
      tile * scan::tile_size / 4 + std::size_t{warp} * 32 * scan::quads + lane;

  uint4 v[scan::quads];
  for (std::size_t k = 0; k < scan::quads; ++k)
    v[k] = Whole ? a.in.as<uint4>()[first + 32 * k] : four_at(a.in, first + 32 * k);
  prefetch_tile(a.in, tile + std::size_t{scan::lead});
  // Later tiles wait for the sum alone, so the scan proper comes after it.
  unsigned sum = 0;
  for (uint4& q : v) {
    q = {q.x, q.x + q.y, q.x + q.y + q.z, q.x + q.y + q.z + q.w};
    sum += q.w;
  }
  sum = warp_sum(sum);
  if (lane == 0) of_warp[warp] = sum;
  __syncthreads();
  const unsigned of_one_warp = lane < scan::block / 32 ? of_warp[lane] : 0;
  if (warp == 0) {
    const unsigned own = warp_sum(of_one_warp);
    const unsigned before = Variant::sum_before(tiles, tile, own);
    if (lane == 0) {
      tiles[tile].post(report::of_prefix, before + own);
      before_tile = before;
    }
  }
  __syncthreads();

  unsigned carry = before_tile + warp_sum(lane < warp ? of_one_warp : 0);
#pragma unroll
  for (std::size_t k = 0; k < scan::quads; ++k) {
    const unsigned up_to_here = warp_scan(v[k].w);
    const unsigned before = carry + up_to_here - v[k].w;
    const unsigned out[] = {before + v[k].x, before + v[k].y, before + v[k].z, before + v[k].w};
    const std::size_t i = first + 32 * k;
    if (Whole) a.out.as<uint4>()[i] = {out[0], out[1], out[2], out[3]};
    for (std::size_t j = 0; !Whole && j < 4; ++j) {
      if (4 * i + j < a.out.size()) a.out[4 * i + j] = out[j];
    }
    carry += __shfl_sync(all_lanes, up_to_here, 31);
  }
}

template <class Variant>
__global__ void __launch_bounds__(scan::block)
    scan_in_one_pass(scan::args a, int* tickets, report* tiles) {
  // Blocks start in any order. With tiles dealt out as they do, none waits for one that has not.
  __shared__ int tile;
  if (threadIdx.x == 0) tile = atomicAdd(tickets, 1);
  __syncthreads();
  if ((tile + std::size_t{1}) * scan::tile_size <= a.in.size()) {
    scan_tile<Variant, true>(a, tiles, tile);
  } else {
    scan_tile<Variant, false>(a, tiles, tile);
  }
}

/// It clears the reports in its own time, as CUB has to.
template <class Variant>
void launch_one_pass(const scan::args& a, cuvette::stream_view stream) {
  const std::size_t tiles = cuvette::ceil_div(a.in.size(), scan::tile_size);
  const cuvette::span<report> state = a.temporary.as<report>().subspan(0, 1 + tiles);
  cuvette::zero_async(state, stream);
  cuvette::launch(scan_in_one_pass<Variant>, {tiles, scan::block}, stream, a, state.as<int>(),
                  state.subspan(1, tiles));
}

void scan::chained::run(args a, cuvette::stream_view stream) {
  launch_one_pass<chained>(a, stream);
}

void scan::optimized::run(args a, cuvette::stream_view stream) {
  launch_one_pass<optimized>(a, stream);
}
