// A linear layer in 8-bit integers, Y = X Wᵀ with 32-bit sums: by dp4a, by wmma and by mma.sync.
// A block computes 64x64 of Y, from slices of X and W that are 64 deep.

#include <cuvette/experiment.cuh>

#if CUVETTE_GPU
#include <mma.h>
#endif

struct quantized : cuvette::experiment<quantized> {
  static constexpr auto description = "A product of 8-bit matrices";

  struct params {
    cuvette::size_axis tokens{.gpu = 2048, .cpu = 128, .multiple_of = 64};
    cuvette::size_axis inputs{.gpu = 2048, .cpu = 192, .multiple_of = 64};
    cuvette::size_axis outputs{.gpu = 4096, .cpu = 128, .multiple_of = 64};
  };

  static bool feasible(params p) { return (p.tokens | p.inputs | p.outputs) % 64 == 0; }

  struct args {
    cuvette::span<const std::int8_t> x;
    cuvette::span<const std::int8_t> w;
    cuvette::span<int> y;
    int tokens;
    int inputs;
    int outputs;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const cuvette::uniform range{-127, 128};
    return {memory.input<std::int8_t>("x", p.tokens * p.inputs, range),
            memory.input<std::int8_t>("w", p.outputs * p.inputs, range),
            memory.output<int>("y", p.tokens * p.outputs),
            static_cast<int>(p.tokens),
            static_cast<int>(p.inputs),
            static_cast<int>(p.outputs)};
  }

  static double flops(const args& a) { return 2.0 * a.tokens * a.inputs * a.outputs; }

  // The host takes a sample of the sums, and the baseline answers for the rest.
  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.y.size(); i += 1 + a.y.size() / 2000) {
      int sum = 0;
      for (int k = 0; k < a.inputs; ++k) {
        sum += a.x[i / a.outputs * a.inputs + k] * a.w[i % a.outputs * a.inputs + k];
      }
      if (a.y[i] != sum) return false;
    }
    return true;
  }

  static int blocksize() { return 128; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.outputs / 64, a.tokens / 64); }

  /// Four bytes to a word, in four panels that are each 16 bytes deep.
  struct alignas(32) slices {
    int x[4][64][4];
    int w[4][64][4];

    __device__ void load(const args& a, int first) {
      __syncthreads();
      const int panel = threadIdx.x / 8 % 4;
      for (int half = 0; half < 2; ++half) {
        const int row = half * 32 + threadIdx.x / 32 * 8 + threadIdx.x % 8;
        const auto piece = [&](int top) { return ((top + row) * a.inputs + first) / 16 + panel; };
        *reinterpret_cast<int4*>(x[panel][row]) = a.x.as<int4>()[piece(blockIdx.y * 64)];
        *reinterpret_cast<int4*>(w[panel][row]) = a.w.as<int4>()[piece(blockIdx.x * 64)];
      }
      __syncthreads();
    }
  };

  __device__ static int* result(const args& a, int row, int column) {
    return &a.y[(blockIdx.y * 64 + row) * a.outputs + blockIdx.x * 64 + column];
  }

  __device__ static int add_products(int p, int q, int sum) {
#if CUVETTE_GPU
    return __dp4a(p, q, sum);
#else
    for (int bit = 0; bit < 32; bit += 8) {
      sum += static_cast<std::int8_t>(p >> bit) * static_cast<std::int8_t>(q >> bit);
    }
    return sum;
#endif
  }

  __device__ static void kernel(args a) {
    __shared__ slices held;
    const int row = threadIdx.x / 16;
    const int column = threadIdx.x % 16;
    int sum[8][4] = {};
    for (int first = 0; first < a.inputs; first += 64) {
      held.load(a, first);
#pragma unroll
      for (int k = 0; k < 16; ++k) {
        for (int i = 0; i < 8; ++i) {
          for (int j = 0; j < 4; ++j) {
            sum[i][j] = add_products(held.x[k / 4][row + 8 * i][k % 4],
                                     held.w[k / 4][column + 16 * j][k % 4], sum[i][j]);
          }
        }
      }
    }
    for (int i = 0; i < 8; ++i) {
      for (int j = 0; j < 4; ++j) *result(a, row + 8 * i, column + 16 * j) = sum[i][j];
    }
  }

  // Here and below, each warp has 32x32 of the tile.
  struct wmma {
    static constexpr cuvette::architecture needs{"80"};
#if CUVETTE_GPU
    __device__ static void kernel(args a) {
      using namespace nvcuda::wmma;
      __shared__ slices held;
      const int top = threadIdx.x / 64 * 32;
      const int left = threadIdx.x / 32 % 2 * 32;
      const auto bytes = [](const int* words) {
        return reinterpret_cast<const signed char*>(words);
      };
      fragment<accumulator, 16, 16, 16, int> sum[4];
      for (auto& part : sum) fill_fragment(part, 0);
      for (int first = 0; first < a.inputs; first += 64) {
        held.load(a, first);
#pragma unroll
        for (int panel = 0; panel < 4; ++panel) {
          fragment<matrix_a, 16, 16, 16, signed char, row_major> x[2];
          fragment<matrix_b, 16, 16, 16, signed char, col_major> w[2];
          for (int i = 0; i < 2; ++i) {
            load_matrix_sync(x[i], bytes(held.x[panel][top + 16 * i]), 16);
            load_matrix_sync(w[i], bytes(held.w[panel][left + 16 * i]), 16);
          }
          for (int i = 0; i < 4; ++i) mma_sync(sum[i], x[i / 2], w[i % 2], sum[i]);
        }
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        store_matrix_sync(result(a, top + i / 2 * 16, left + i % 2 * 16), sum[i], a.outputs,
                          mem_row_major);
      }
    }
#endif
  };

  struct mma {
    static constexpr cuvette::architecture needs{"80"};
#if CUVETTE_GPU
    __device__ static void kernel(args a) {
      __shared__ slices held;
      const int top = threadIdx.x / 64 * 32;
      const int left = threadIdx.x / 32 % 2 * 32;
      const int group = threadIdx.x % 32 / 4;
      const int word = threadIdx.x % 4;
      int sum[8][4] = {};
      for (int first = 0; first < a.inputs; first += 64) {
        held.load(a, first);
#pragma unroll
        for (int step = 0; step < 16; ++step) {
          const int panel = step / 8 * 2;
          const int row = top + step / 4 % 2 * 16 + group;
          const int column = left + step % 4 * 8 + group;
          int* const d = sum[step % 8];
          asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
              "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
              : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
              : "r"(held.x[panel][row][word]), "r"(held.x[panel][row + 8][word]),
                "r"(held.x[panel + 1][row][word]), "r"(held.x[panel + 1][row + 8][word]),
                "r"(held.w[panel][column][word]), "r"(held.w[panel + 1][column][word]));
        }
      }
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        for (int half = 0; half < 2; ++half) {
          int* const pair =
              result(a, top + i / 4 * 16 + half * 8 + group, left + i % 4 * 8 + word * 2);
          *reinterpret_cast<int2*>(pair) = {sum[i][2 * half], sum[i][2 * half + 1]};
        }
      }
    }
#endif
  };

  using variants = cuvette::variants<wmma, mma>;
};
