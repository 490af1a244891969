// What softmax and rmsnorm have in common: each output needs a statistic of its whole row. A team
// of threads keeps the row in registers while it agrees on that, so the row is read only once.

#pragma once

#include <cuvette/kernel.cuh>

#include <algorithm>
#include <bit>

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
  value = value.over_lanes(min(blockDim.x, 32U));
  if (blockDim.x <= 32) return value;
  __shared__ T of_warp[32];
  const unsigned lane = threadIdx.x % 32;
  if (lane == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return (lane < blockDim.x / 32 ? of_warp[lane] : T::none()).over_lanes(32);
}

/// A team's row, of which each thread holds `Quads` pieces of 16 bytes. A longer row goes through
/// them in parts, and all but one of those are read again, mostly from L2.
template <int Quads>
class held_row {
 public:
  /// `padding` stands for what lies beyond the row's end.
  __device__ held_row(cuvette::span<const float> matrix, int cols, float padding)
      : first_((std::size_t{blockIdx.x} * blockDim.y + threadIdx.y) * cols), padding_(padding) {
    if (first_ >= matrix.size()) first_ = cols = 0;  // a spare team still joins the shuffles
    in_ = matrix.data() + first_;
    head_ = min(cols, static_cast<int>(-first_ % 4));
    quads_ = (cols - head_) / 4;
    const int column = lane() < head_ ? lane() : lane() + 4 * quads_;
    loose_column_ = column < cols ? column : -1;
  }

  /// Calls `take(values)` with this thread's share of each part.
  template <class Take>
  __device__ void read(Take take) {
    loose_ = loose_column_ >= 0 ? in_[loose_column_] : padding_;
    for (int part = step(); part < quads_; part += step()) {
      load(part);
      take(held_);
    }
    load(0);  // at the end, so that the part which stays is a whole one
    take(held_);
    const float loose[] = {loose_};
    take(loose);
  }

  /// Replaces each value with `change(value)`, times its column's weight if there are weights.
  template <class Change>
  __device__ void write(cuvette::span<float> matrix, Change change,
                        const float* weights = nullptr) {
    float* out = matrix.data() + first_;
    if (loose_column_ >= 0)
      out[loose_column_] = change(loose_) * (weights != nullptr ? weights[loose_column_] : 1);
    for (int part = 0; part < quads_; part += step()) {
      if (part > 0) load(part);
#pragma unroll
      for (int k = 0; k < Quads; ++k) {
        if (quad(part, k) >= quads_) break;
        const int column = head_ + 4 * quad(part, k);
        const float4 w = weights != nullptr ? four_at(weights + column) : float4{1, 1, 1, 1};
        const float* v = held_ + 4 * k;
        *reinterpret_cast<float4*>(out + column) = {change(v[0]) * w.x, change(v[1]) * w.y,
                                                    change(v[2]) * w.z, change(v[3]) * w.w};
      }
    }
  }

 private:
  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ static int team() { return static_cast<int>(blockDim.x); }
  __device__ static int step() { return Quads * team(); }
  __device__ static int quad(int part, int k) { return part + k * team() + lane(); }

  __device__ float4 four_at(const float* at) const {
    if (head_ == 0) return __ldg(reinterpret_cast<const float4*>(at));
    return {__ldg(at), __ldg(at + 1), __ldg(at + 2), __ldg(at + 3)};
  }

  __device__ void load(int part) {
#pragma unroll
    for (int k = 0; k < Quads; ++k) {
      float4 v{padding_, padding_, padding_, padding_};
      if (quad(part, k) < quads_) v = reinterpret_cast<const float4*>(in_ + head_)[quad(part, k)];
      held_[4 * k] = v.x, held_[4 * k + 1] = v.y, held_[4 * k + 2] = v.z, held_[4 * k + 3] = v.w;
    }
  }

  std::size_t first_;
  float padding_;
  const float* in_;
  // Up to three values at either end of a row fill no aligned piece. Six threads hold one each.
  int head_;
  int quads_;
  int loose_column_;
  float loose_;
  float held_[4 * Quads];
};

/// Launches `kernel_for(quads)`, where `quads` is a `std::integral_constant` that suits the rows.
template <class Args, class KernelFor>
void launch_teams(KernelFor kernel_for, const Args& a, cuvette::stream_view stream) {
  const auto launch = [&](auto quads) {
    const auto needed = static_cast<unsigned>(
        std::max(cuvette::ceil_div(a.cols, 4 * quads), a.cols % 4 != 0 ? std::min(a.cols, 6) : 1));
    const unsigned team = needed <= 32 ? std::bit_ceil(needed) : (needed + 31) / 32 * 32;
    const dim3 block(std::min(team, 1024U), team <= 32 ? 128 / team : 1);
    cuvette::launch(kernel_for(quads), {cuvette::ceil_div(a.rows, block.y), block}, stream, a);
  };
  if (a.cols <= 64) return launch(std::integral_constant<int, 1>{});
  if (a.cols <= 8192) return launch(std::integral_constant<int, 4>{});
  launch(std::integral_constant<int, 8>{});
}
