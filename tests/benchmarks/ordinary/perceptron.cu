// A small neural network in half precision, all in one kernel: 12 layers of 64 rectified units.

#include <cuvette/experiment.cuh>

#include <cuda_fp16.h>

struct perceptron : cuvette::experiment<perceptron> {
  static constexpr auto description = "A fused multilayer perceptron";
  static constexpr int layers = 12;

  struct params {
    cuvette::size_axis samples{.gpu = 1 << 17, .cpu = 128, .multiple_of = 128};
  };

  static bool feasible(params p) { return p.samples % 128 == 0; }

  struct args {
    cuvette::span<const __half> in;
    cuvette::span<const __half> weights;  ///< in the order of mma's fragments
    cuvette::span<__half> out;

    __host__ __device__ void evaluate(std::size_t sample, __half* to) const {
      float x[64];
      float y[64];
      for (int k = 0; k < 64; ++k) x[k] = __half2float(in[64 * sample + k]);
      for (int layer = 0; layer < layers; ++layer) {
        for (int unit = 0; unit < 64; ++unit) {
          const __half* const w = &weights[layer * 4096 + unit * 16];
          float sum = 0;
          for (int k = 0; k < 64; ++k) {
            sum += x[k] * __half2float(w[k / 16 * 1024 + k % 8 / 2 * 4 + k / 8 % 2 * 2 + k % 2]);
          }
          y[unit] = __half2float(__float2half(fmaxf(sum, 0)));
        }
        for (int k = 0; k < 64; ++k) x[k] = y[k];
      }
      for (int k = 0; k < 64; ++k) to[k] = __float2half(x[k]);
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {
        memory.input<__half>("in", 64 * p.samples, cuvette::uniform{-1, 1}),
        memory.input<__half>("weights", std::size_t{layers} * 4096, cuvette::uniform{-0.31, 0.31}),
        memory.output<__half>("out", 64 * p.samples)};
  }

  static double flops(const args& a) { return 128.0 * layers * static_cast<double>(a.out.size()); }
  static cuvette::tolerance tolerance() { return {.relative = 0.02, .absolute = 0.03}; }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.out.size() / 64; i += 1 + a.out.size() / 6400) {
      __half expected[64];
      a.evaluate(i, expected);
      for (int k = 0; k < 64; ++k) {
        if (!(fabsf(__half2float(a.out[64 * i + k]) - __half2float(expected[k])) < 0.05F))
          return false;
      }
    }
    return true;
  }

  static int blocksize() { return 128; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / 64 / 128); }

  __device__ static void kernel(args a) {
    a.evaluate(cuvette::thread_index(), &a.out[64 * cuvette::thread_index()]);
  }

  // A warp keeps 64 samples in registers: one layer's sums are the next one's fragments.
  struct mma {
    static constexpr cuvette::architecture needs{"80"};
    static int blocksize() { return 64; }
#if CUVETTE_GPU
    __device__ static unsigned rectified(float low, float high) {
      unsigned pair = 0;
      asm("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
      return pair;
    }

    __device__ static void kernel(args a) {
      const int lane = threadIdx.x % 32;
      const std::size_t first = (cuvette::thread_index() / 32 * 64 + lane / 4) * 32 + lane % 4;
      unsigned x[8][8];  // by groups of eight samples and of eight units
#pragma unroll
      for (int i = 0; i < 64; ++i)
        x[i / 8][i % 8] = a.in.as<unsigned>()[first + i / 8 * 256 + i % 8 * 4];
#pragma unroll 1
      for (int layer = 0; layer < layers; ++layer) {
        unsigned y[8][8];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
          float sum[4][4] = {};
#pragma unroll
          for (int k = 0; k < 4; ++k) {
            const uint2 w = a.weights.as<uint2>()[layer * 1024 + k * 256 + j * 32 + lane];
#pragma unroll
            for (int i = 0; i < 4; ++i) {
              asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                  "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                  : "+f"(sum[i][0]), "+f"(sum[i][1]), "+f"(sum[i][2]), "+f"(sum[i][3])
                  : "r"(x[2 * i][2 * k]), "r"(x[2 * i + 1][2 * k]), "r"(x[2 * i][2 * k + 1]),
                    "r"(x[2 * i + 1][2 * k + 1]), "r"(w.x), "r"(w.y));
            }
          }
#pragma unroll
          for (int i = 0; i < 8; ++i)
            y[i][j] = rectified(sum[i / 2][i % 2 * 2], sum[i / 2][i % 2 * 2 + 1]);
        }
#pragma unroll
        for (int i = 0; i < 64; ++i) x[i / 8][i % 8] = y[i / 8][i % 8];
      }
#pragma unroll
      for (int i = 0; i < 64; ++i)
        a.out.as<unsigned>()[first + i / 8 * 256 + i % 8 * 4] = x[i / 8][i % 8];
    }
#endif
  };

  using variants = cuvette::variants<mma>;
};
