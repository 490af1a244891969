// Late-interaction retrieval: the best dot product of each of n tokens with 512 query tokens.

#include <cuvette/experiment.cuh>

#include <cuda_fp16.h>

struct maxsim : cuvette::experiment<maxsim> {
  static constexpr auto description = "Best matches of token embeddings";
  static constexpr int queries = 512;

  struct params {
    cuvette::size_axis tokens{.gpu = 1 << 17, .cpu = 128, .multiple_of = 128};
  };

  static bool feasible(params p) { return p.tokens % 128 == 0; }

  struct args {
    cuvette::span<const __half> tokens;  ///< of 64 features each
    cuvette::span<const __half> query;
    cuvette::span<float> best;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<__half>("tokens", 64 * p.tokens, cuvette::uniform{-1, 1}),
            memory.input<__half>("query", std::size_t{64} * queries, cuvette::uniform{-1, 1}),
            memory.output<float>("best", p.tokens)};
  }

  static double flops(const args& a) {
    return 128.0 * queries * static_cast<double>(a.best.size());
  }
  static cuvette::tolerance tolerance() { return {.absolute = 0.01}; }

  __host__ __device__ static float match(args a, std::size_t i) {
    float x[64];
    for (int k = 0; k < 64; ++k) x[k] = __half2float(a.tokens[64 * i + k]);
    float best = -1e30F;
    for (int q = 0; q < queries; ++q) {
      float sum = 0;
      for (int k = 0; k < 64; ++k) sum += x[k] * __half2float(a.query[64 * q + k]);
      best = fmaxf(best, sum);
    }
    return best;
  }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.best.size(); i += 1 + a.best.size() / 100) {
      if (!(fabsf(a.best[i] - match(a, i)) < 0.01F)) return false;
    }
    return true;
  }

  static int blocksize() { return 128; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.best.size() / 128); }

  __device__ static void kernel(args a) {
    a.best[cuvette::thread_index()] = match(a, cuvette::thread_index());
  }

  // A warp keeps 64 tokens in registers. Both operands permute the features alike, for wide loads.
  struct mma {
    static constexpr cuvette::architecture needs{"80"};
    static int blocksize() { return 64; }
#if CUVETTE_GPU
    __device__ static void kernel(args a) {
      const int lane = threadIdx.x % 32;
      const std::size_t first = cuvette::thread_index() / 32 * 64 + lane / 4;
      uint4 x[8][2];
      float best[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        best[i] = -1e30F;
        for (int k = 0; k < 2; ++k)
          x[i][k] = a.tokens.as<uint4>()[first * 8 + i * 64 + k * 4 + lane % 4];
      }
#pragma unroll 2
      for (int q = lane / 4; q < queries + lane / 4; q += 8) {
        float sum[4][4] = {};
#pragma unroll
        for (int k = 0; k < 2; ++k) {
          const uint4 w = a.query.as<uint4>()[q * 8 + k * 4 + lane % 4];
#pragma unroll
          for (int i = 0; i < 4; ++i) {
            const uint4 u = x[2 * i][k];
            const uint4 v = x[2 * i + 1][k];
            multiply(sum[i], {u.x, v.x, u.y, v.y}, w.x, w.y);
            multiply(sum[i], {u.z, v.z, u.w, v.w}, w.z, w.w);
          }
        }
#pragma unroll
        for (int i = 0; i < 8; ++i)
          best[i] = fmaxf(best[i], fmaxf(sum[i / 2][i % 2 * 2], sum[i / 2][i % 2 * 2 + 1]));
      }
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        for (int d = 1; d < 4; d *= 2) best[i] = fmaxf(best[i], __shfl_xor_sync(~0U, best[i], d));
        if (lane % 4 == 0) a.best[first + 8 * i] = best[i];
      }
    }

    __device__ static void multiply(float (&s)[4], uint4 x, unsigned low, unsigned high) {
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
          : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(low), "r"(high));
    }
#endif
  };

  using variants = cuvette::variants<mma>;
};
