// A large space to tune over: an FP32 matrix product in 132 tilings. A block computes rows x
// columns of C from slices of some depth, and each thread tall x wide of that, in registers.

#include <cuvette/experiment.cuh>

struct tilings : cuvette::experiment<tilings> {
  static constexpr auto description = "FP32 product of square matrices, by tiles of many shapes";

  struct params {
    cuvette::size_axis side{.gpu = 2048, .cpu = 128, .multiple_of = 128};
  };

  static bool feasible(params p) { return p.side % 128 == 0; }

  struct args {
    cuvette::span<const float> a;
    cuvette::span<const float> b;
    cuvette::span<float> c;
    int side;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t size = p.side * p.side;
    return {memory.input<float>("a", size), memory.input<float>("b", size),
            memory.output<float>("c", size), static_cast<int>(p.side)};
  }

  static double flops(const args& m) { return 2.0 * m.side * m.side * m.side; }

  using reference_variant = cuvette::baseline;
  static dim3 blocksize() { return {32, 8}; }
  static dim3 gridsize(const args& m, dim3) { return dim3(m.side / 32, m.side / 8); }
  __device__ static void kernel(args m) {
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int y = blockIdx.y * 8 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < m.side; ++k) sum += m.a[y * m.side + k] * m.b[k * m.side + x];
    m.c[y * m.side + x] = sum;
  }

  template <int Rows, int Columns, int Depth, int Tall, int Wide>
    requires(Rows* Columns >= 64 * Tall * Wide && Rows * Columns <= 512 * Tall * Wide)
  struct tiled {
    static constexpr int across = Columns / Wide;
    static constexpr int threads = Rows / Tall * across;
    static constexpr cuvette::launch_bounds launch_bounds{threads};

    static int blocksize() { return threads; }
    static dim3 gridsize(const args& m, dim3) { return dim3(m.side / Columns, m.side / Rows); }

    struct alignas(16) slices {
      float a[Depth][Rows + 4];  // transposed, and padded against bank conflicts
      float b[Depth][Columns];

      /// From their first elements in A and B, four floats at a time.
      __device__ void load(const float* from_a, const float* from_b, int side) {
#pragma unroll
        for (int first = 0; first < Rows * Depth; first += 4 * threads) {
          const unsigned i = first + 4 * threadIdx.x;
          if (Rows * Depth < 4 * threads && i >= Rows * Depth) break;
          const unsigned y = i / Depth;
          const unsigned k = i % Depth;
          const float4 four = *reinterpret_cast<const float4*>(&from_a[y * side + k]);
          a[k][y] = four.x;
          a[k + 1][y] = four.y;
          a[k + 2][y] = four.z;
          a[k + 3][y] = four.w;
        }
#pragma unroll
        for (int first = 0; first < Depth * Columns; first += 4 * threads) {
          const unsigned i = first + 4 * threadIdx.x;
          if (Depth * Columns < 4 * threads && i >= Depth * Columns) break;
          *reinterpret_cast<float4*>(&b[i / Columns][i % Columns]) =
              *reinterpret_cast<const float4*>(&from_b[i / Columns * side + i % Columns]);
        }
      }
    };

    __device__ static void kernel(args m) {
      __shared__ slices held;
      const int top = blockIdx.y * Rows;
      const int left = blockIdx.x * Columns;
      const int y = threadIdx.x / across * Tall;
      // A thread's columns come in fours, between which lie those of its neighbours.
      const auto x = [](int j) { return (j / 4 * across + threadIdx.x % across) * 4 + j % 4; };
      float sum[Tall][Wide] = {};
      for (int first = 0; first < m.side; first += Depth) {
        held.load(&m.a[top * m.side + first], &m.b[first * m.side + left], m.side);
        __syncthreads();
#pragma unroll 8
        for (int k = 0; k < Depth; ++k) {
          for (int i = 0; i < Tall; ++i) {
            for (int j = 0; j < Wide; ++j) sum[i][j] += held.a[k][y + i] * held.b[k][x(j)];
          }
        }
        __syncthreads();
      }
      for (int i = 0; i < Tall; ++i) {
        for (int j = 0; j < Wide; j += 4) {
          m.c.as<float4>()[((top + y + i) * m.side + left + x(j)) / 4] = {
              sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]};
        }
      }
    }
  };

  using variants = cuvette::variants<cuvette::family<
      tiled, cuvette::constants<"rows", 32, 64, 128>, cuvette::constants<"columns", 32, 64, 128>,
      cuvette::constants<"depth", 8, 16, 32>, cuvette::constants<"tall", 2, 4, 8>,
      cuvette::constants<"wide", 4, 8>>>;
};
