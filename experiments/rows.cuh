// What softmax and rmsnorm have in common: each output needs a statistic of its whole row. A team
// of threads keeps the row in registers while it agrees on that, so the row is read only once.

#pragma once

#include <cuvette/kernel.cuh>

#include <algorithm>
#include <bit>
#include <type_traits>

/// Combines the values of each group of `lanes` neighbours, a power of two, and gives all the
/// result.
template <class Combine>
__device__ float across_lanes(float value, unsigned lanes, Combine combine) {
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    if (step < static_cast<int>(lanes))
      value = combine(value, __shfl_xor_sync(0xFFFFFFFF, value, step));
  }
  return value;
}

/// The same for all threads along x, and a `T` that has `over_lanes` and `none`. `blockDim.x` is a
/// power of two up to 32, or else whole warps and the whole block. Once in a kernel.
template <class T>
__device__ T over_team(T value) {
  if (blockDim.x <= 32) return value.over_lanes(blockDim.x);
  value = value.over_lanes(32);
  __shared__ T of_warp[32];
  const unsigned lane = threadIdx.x % 32;
  if (lane == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return (lane < blockDim.x / 32 ? of_warp[lane] : T::none()).over_lanes(32);
}

/// Loads that tell the caches what to keep, on GPUs that listen.
struct hinted {
#if __CUDA_ARCH__ >= 800
  std::uint64_t policy;

  __device__ hinted() {
    asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  }

  /// Past L1, which is left to the weights. L2 is to evict the line last, though nobody may read it
  /// again: an H200 then streams about 3 % faster.
  __device__ float4 stream(const float4* from) const {
    float4 v;
    asm("ld.global.cg.L2::cache_hint.v4.f32 {%0, %1, %2, %3}, [%4], %5;"
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
        : "l"(from), "l"(policy));
    return v;
  }

  __device__ static float4 keep(const float4* from) {
    float4 v;
    asm("ld.global.nc.L1::evict_last.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
        : "l"(from));
    return v;
  }

  __device__ static void prefetch(const float* line) {
    asm volatile("prefetch.global.L2::evict_last [%0];" : : "l"(line));
  }
#else
  __device__ static float4 stream(const float4* from) { return __ldcg(from); }
  __device__ static float4 keep(const float4* from) { return __ldg(from); }
  __device__ static void prefetch(const float* /*line*/) {}
#endif
};

/// A team's row, of which each thread holds `Quads` pieces of 16 bytes. A `Long` row goes through
/// them in parts, and all but one of those are read again, mostly from L2.
template <int Quads, bool Long = false>
class held_row {
 public:
  static constexpr int quads = Quads;

  /// `padding` stands for what lies beyond the row's end. The team prefetches the row that lies
  /// `rows_ahead` of its own, unless that is zero.
  __device__ held_row(cuvette::span<const float> matrix, int cols, unsigned rows_ahead,
                      float padding)
      : first_((std::size_t{blockIdx.x} * blockDim.y + threadIdx.y) * cols), padding_(padding) {
    if (first_ >= matrix.size()) first_ = cols = 0;  // a spare team still joins the shuffles
    in_ = matrix.data() + first_;
    const std::size_t lead = std::size_t{rows_ahead} * cols;
    lead_ = first_ + lead < matrix.size() ? static_cast<unsigned>(lead) : 0;
    head_ = min(cols, static_cast<int>(-first_ % 4));
    quads_ = (cols - head_) / 4;
    const int column = lane() < head_ ? lane() : lane() + 4 * quads_;
    loose_column_ = column < cols ? column : -1;
  }

  /// Calls `take(values)` with this thread's share of each part.
  template <class Take>
  __device__ void read(Take take) {
    const auto stream = [hints = hinted()](const float4* from) { return hints.stream(from); };
    loose_[0] = loose_column_ >= 0 ? in_[loose_column_] : padding_;
    for (int part = step(); Long && part < quads_; part += step()) {
      load(part, stream);
      take(held_);
    }
    load(0, stream);  // at the end, so that the part which stays is a whole one
    take(loose_);
    take(held_);
  }

  /// Writes `change(value)`, times `agree()`, times its column's weight if there are weights. The
  /// team meets in that call, and waits there for its slowest load, so the change comes before it.
  template <class Change, class Agree, class Weights = std::nullptr_t>
  __device__ void write(cuvette::span<float> matrix, Change change, Agree agree,
                        Weights weights = nullptr) {
    float* out = matrix.data() + first_;
    for (float& value : held_) value = change(value);
    for (int i = 8 * lane(); lead_ != 0 && i < quads_; i += 8 * team())
      hinted::prefetch(in_ + lead_ + 4 * i);
    const float scale = agree();
    store(0, out, scale, weights);
    if (loose_column_ >= 0)
      out[loose_column_] = change(loose_[0]) * scale * weight(weights, loose_column_);
    for (int part = step(); Long && part < quads_; part += step()) {
      load(part, [](const float4* from) { return __ldcs(from); });
      for (float& value : held_) value = change(value);
      store(part, out, scale, weights);
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static int team() { return static_cast<int>(blockDim.x); }
  __device__ static int step() { return Quads * team(); }
  __device__ static int quad(int part, int k) { return part + k * team() + lane(); }

  __device__ static float weight(std::nullptr_t, int /*column*/) { return 1; }
  __device__ static float weight(const float* all, int column) { return __ldg(all + column); }

  template <class Reader>
  __device__ void load(int part, Reader reader) {
    const auto* all = reinterpret_cast<const float4*>(in_ + head_);
#pragma unroll
    for (int k = 0; k < Quads; ++k) {
      float4 v{padding_, padding_, padding_, padding_};
      if (quad(part, k) < quads_) v = reader(all + quad(part, k));
      held_[4 * k] = v.x, held_[4 * k + 1] = v.y, held_[4 * k + 2] = v.z, held_[4 * k + 3] = v.w;
    }
  }

  template <class WeightsOf>
  __device__ void store_weighed(int part, float* out, float scale, WeightsOf weights_of) const {
    auto* all = reinterpret_cast<float4*>(out + head_);
#pragma unroll
    for (int k = 0; k < Quads; ++k) {
      if (quad(part, k) >= quads_) continue;
      const float4 w = weights_of(quad(part, k));
      const float* v = held_ + 4 * k;
      __stcg(all + quad(part, k), float4{v[0] * scale * w.x, v[1] * scale * w.y, v[2] * scale * w.z,
                                         v[3] * scale * w.w});
    }
  }

  __device__ void store(int part, float* out, float scale, std::nullptr_t) const {
    store_weighed(part, out, scale, [](int) { return float4{1, 1, 1, 1}; });
  }

  __device__ void store(int part, float* out, float scale, const float* weights) const {
    if (head_ == 0) {
      store_weighed(part, out, scale, [&](int i) {
        return hinted::keep(reinterpret_cast<const float4*>(weights) + i);
      });
    } else {
      store_weighed(part, out, scale, [&](int i) {
        const float* at = weights + head_ + 4 * i;
        return float4{__ldg(at), __ldg(at + 1), __ldg(at + 2), __ldg(at + 3)};
      });
    }
  }

  std::size_t first_;
  float padding_;
  const float* in_;
  unsigned lead_;  // in values
  // Up to three values at either end of a row fill no aligned piece. Six threads hold one each.
  int head_;
  int quads_;
  int loose_column_;
  float loose_[1];
  float held_[4 * Quads];
};

/// Launches `kernel_for(row)` with `a` and the rows to prefetch ahead. `row` is the
/// `std::type_identity` of a `held_row` that suits the matrix.
template <class Args, class KernelFor>
void launch_teams(KernelFor kernel_for, const Args& a, cuvette::stream_view stream) {
  const auto launch = [&]<class Row>(std::type_identity<Row> row) {
    const auto needed = static_cast<unsigned>(std::max(cuvette::ceil_div(a.cols, 4 * Row::quads),
                                                       a.cols % 4 != 0 ? std::min(a.cols, 6) : 1));
    const unsigned team = needed <= 32 ? std::bit_ceil(needed) : (needed + 31) / 32 * 32;
    const dim3 block(std::min(team, 1024U), team <= 32 ? 128 / team : 1);
    // A larger team has a multiprocessor to itself, which would load nothing while it agrees.
    const std::size_t ahead =
        team > 512 ? cuvette::device().l2_bytes / 10 / (a.cols * sizeof(float)) : 0;
    cuvette::launch(kernel_for(row), {cuvette::ceil_div(a.rows, block.y), block}, stream, a,
                    static_cast<unsigned>(ahead));
  };
  if (a.cols <= 64) return launch(std::type_identity<held_row<1>>{});
  if (a.cols <= 4096) return launch(std::type_identity<held_row<2>>{});
  if (a.cols <= 32768) return launch(std::type_identity<held_row<8>>{});
  launch(std::type_identity<held_row<4, true>>{});
}
