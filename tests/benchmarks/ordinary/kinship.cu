// A genomic relationship matrix: dot products of all pairs of genotypes, coded as -1, 0 and 1.

#include <cuvette/experiment.cuh>

#include <cstdint>

struct kinship : cuvette::experiment<kinship> {
  static constexpr auto description = "Relates all pairs of people by their genotypes";
  static constexpr int markers = 2048;

  struct params {
    cuvette::size_axis people{.gpu = 2048, .cpu = 128, .multiple_of = 128};
  };

  static bool feasible(params p) { return p.people % 128 == 0; }

  struct args {
    cuvette::span<const std::int8_t> genotypes;  ///< by person and marker
    cuvette::span<int> related;
    int people;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<std::int8_t>("genotypes", p.people * markers, cuvette::uniform{-1, 2}),
            memory.output<int>("related", p.people * p.people), static_cast<int>(p.people)};
  }

  static double flops(const args& a) {
    return 2.0 * markers * static_cast<double>(a.related.size());
  }

  static void reference(args a) {
    for (int i = 0; i < a.people; ++i) {
      for (int j = 0; j <= i; ++j) {
        const std::int8_t* const x = &a.genotypes[i * markers];
        const std::int8_t* const y = &a.genotypes[j * markers];
        int sum = 0;
        for (int k = 0; k < markers; ++k) sum += x[k] * y[k];
        a.related[i * a.people + j] = sum;
        a.related[j * a.people + i] = sum;
      }
    }
  }

  static int blocksize() { return 256; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.people / 64, a.people / 64); }

  __device__ static int dot4(int x, int y, int sum) {
#if CUVETTE_GPU
    return __dp4a(x, y, sum);
#else
    for (int bit = 0; bit < 32; bit += 8)
      sum += static_cast<std::int8_t>(x >> bit) * static_cast<std::int8_t>(y >> bit);
    return sum;
#endif
  }

  // A block computes 64 by 64 pairs and a thread 4 by 4, four markers to an instruction.
  __device__ static void kernel(args a) {
    constexpr int words = markers / 4;
    __shared__ int rows[64][17];
    __shared__ int columns[64][17];
    const int x = threadIdx.x % 16;
    const int y = threadIdx.x / 16;
    int sum[4][4] = {};
    for (int first = 0; first < words; first += 16) {
      for (int r = y; r < 64; r += 16) {
        rows[r][x] = a.genotypes.as<int>()[(blockIdx.y * 64 + r) * words + first + x];
        columns[r][x] = a.genotypes.as<int>()[(blockIdx.x * 64 + r) * words + first + x];
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < 16; ++k)
        for (int i = 0; i < 4; ++i)
          for (int j = 0; j < 4; ++j)
            sum[i][j] = dot4(rows[y + 16 * i][k], columns[x + 16 * j][k], sum[i][j]);
      __syncthreads();
    }
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j)
        a.related[(blockIdx.y * 64 + y + 16 * i) * a.people + blockIdx.x * 64 + x + 16 * j] =
            sum[i][j];
  }

  // A warp computes 64 by 64 pairs. Both operands permute the markers alike, for wide loads.
  struct tensor {
    static constexpr cuvette::architecture needs{"80"};
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) { return dim3(a.people / 128, a.people / 128); }
#if CUVETTE_GPU
    __device__ static void kernel(args a) {
      constexpr int pitch = markers / 16;
      const auto packed = a.genotypes.as<uint4>();
      const int quad = threadIdx.x % 32 / 4;
      const int part = threadIdx.x % 4;
      const int top = blockIdx.y * 128 + threadIdx.x / 64 * 64;
      const int left = blockIdx.x * 128 + threadIdx.x / 32 % 2 * 64;
      int sum[4][8][4] = {};
      for (int k = 0; k < pitch; k += 4) {
        uint4 rows[8];
#pragma unroll
        for (int i = 0; i < 8; ++i) rows[i] = packed[(top + 8 * i + quad) * pitch + k + part];
#pragma unroll
        for (int j = 0; j < 8; ++j) {
          const uint4 column = packed[(left + 8 * j + quad) * pitch + k + part];
#pragma unroll
          for (int i = 0; i < 4; ++i) {
            const uint4 upper = rows[2 * i];
            const uint4 lower = rows[2 * i + 1];
            accumulate(sum[i][j], {upper.x, lower.x, upper.y, lower.y}, {column.x, column.y});
            accumulate(sum[i][j], {upper.z, lower.z, upper.w, lower.w}, {column.z, column.w});
          }
        }
      }
#pragma unroll
      for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) {
          const int* const pair = &sum[i / 2][j][i % 2 * 2];
          a.related.as<int2>()[((top + 8 * i + quad) * a.people + left + 8 * j) / 2 + part] = {
              pair[0], pair[1]};
        }
      }
    }

    __device__ static void accumulate(int (&sum)[4], uint4 rows, uint2 columns) {
      asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
          : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(columns.x), "r"(columns.y));
    }
#endif
  };

  using variants = cuvette::variants<tensor>;
};
