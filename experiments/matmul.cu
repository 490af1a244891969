// A kernel that arithmetic limits: tiles in shared memory, then in registers, raise the work done
// for each byte. A host reference would take minutes, so `check` verifies the product instead.

#include <cuvette/experiment.cuh>

#include <vector>

#if CUVETTE_GPU
#include <cuvette/cublas.cuh>
#endif

struct matmul : cuvette::experiment<matmul> {
  static constexpr auto description = "FP32 product of two square matrices of n elements";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 24, .cpu = 1 << 12};

  struct args {
    cuvette::span<const float> a;
    cuvette::span<const float> b;
    cuvette::span<float> c;
    std::size_t side;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(n)));
    return {memory.input<float>("a", side * side), memory.input<float>("b", side * side),
            memory.output<float>("c", side * side), side};
  }

  static double flops(const args& m) { return 2 * std::pow(static_cast<double>(m.side), 3); }

  // Freivalds' test: C r = A (B r). Rounding in FP32 reaches a fortieth of the limit; TF32 fails.
  static bool check(args m) {
    const auto times = [&](cuvette::span<const float> matrix, const std::vector<double>& v) {
      std::vector<double> product(m.side);
      for (std::size_t row = 0; row < m.side; ++row) {
        for (std::size_t k = 0; k < m.side; ++k) product[row] += matrix[row * m.side + k] * v[k];
      }
      return product;
    };
    std::vector<double> r(m.side);
    for (std::size_t i = 0; i < m.side; ++i)
      r[i] = 1 + std::fmod(0.618034 * static_cast<double>(i), 1);
    const std::vector<double> got = times(m.c, r);
    const std::vector<double> expected = times(m.a, times(m.b, r));
    const double limit = 4e-7 * std::pow(static_cast<double>(m.side), 1.5);
    for (std::size_t i = 0; i < m.side; ++i) {
      if (!(std::fabs(got[i] - expected[i]) <= limit)) return false;
    }
    return true;
  }

  static cuvette::extent gridsize(const args& m, dim3 block) {
    return {cuvette::ceil_div(m.side, block.x), m.side};
  }

  __device__ static void kernel(args m) {
    const std::size_t x = cuvette::thread_index();
    if (x >= m.side) return;
    float sum = 0;
    for (std::size_t k = 0; k < m.side; ++k)
      sum += m.a[blockIdx.y * m.side + k] * m.b[k * m.side + x];
    m.c[blockIdx.y * m.side + x] = sum;
  }

  /// Zero outside the matrix.
  __device__ static float at(cuvette::span<const float> matrix, std::size_t side, std::size_t y,
                             std::size_t x) {
    return y < side && x < side ? matrix[y * side + x] : 0;
  }

  template <int Tile>
  struct tiled {
    static dim3 blocksize() { return {Tile, Tile}; }
    static cuvette::extent gridsize(const args& m, dim3 block) {
      return cuvette::grid_covering({m.side, m.side}, block);
    }

    __device__ static void kernel(args m) {
      __shared__ float a[Tile][Tile];
      __shared__ float b[Tile][Tile];
      const std::size_t x = cuvette::thread_index();
      const std::size_t y = cuvette::thread_cell().y;
      float sum = 0;
      for (std::size_t first = 0; first < m.side; first += Tile) {
        a[threadIdx.y][threadIdx.x] = at(m.a, m.side, y, first + threadIdx.x);
        b[threadIdx.y][threadIdx.x] = at(m.b, m.side, first + threadIdx.y, x);
        __syncthreads();
        for (int k = 0; k < Tile; ++k) sum += a[threadIdx.y][k] * b[k][threadIdx.x];
        __syncthreads();
      }
      if (x < m.side && y < m.side) m.c[y * m.side + x] = sum;
    }
  };

  // A block computes 128x128 and a thread 8x8 of it, while the next slices of A and B arrive.
  struct optimized {
    static constexpr cuvette::launch_bounds launch_bounds{.max_threads = 256, .min_blocks = 2};
    static int blocksize() { return 256; }
    static cuvette::extent gridsize(const args& m) {
      return cuvette::grid_covering({m.side, m.side}, {128, 128});
    }

    template <bool Whole>
    __device__ static float4 four_at(cuvette::span<const float> matrix, std::size_t side,
                                     std::size_t y, std::size_t x) {
      if (Whole) return matrix.as<float4>()[(y * side + x) / 4];
      return {at(matrix, side, y, x), at(matrix, side, y, x + 1), at(matrix, side, y, x + 2),
              at(matrix, side, y, x + 3)};
    }

    __device__ static void kernel(args m) {
      __shared__ float4 a[2][8][33];  // transposed, so that a thread's rows lie side by side
      __shared__ float4 b[2][8][33];
      if (m.side % 128 == 0) {
        multiply<true>(m, a, b);
      } else {
        multiply<false>(m, a, b);
      }
    }

    template <bool Whole>
    __device__ static void multiply(const args& m, float4 (*a)[8][33], float4 (*b)[8][33]) {
      const unsigned t = threadIdx.x;
      const unsigned across = t / 32 % 2 * 8 + t / 2 % 8;  // a warp covers 8x4 threads' pieces
      const unsigned down = t / 64 * 4 + t / 16 % 2 * 2 + t % 2;
      const std::size_t top = std::size_t{blockIdx.y} * 128;
      const std::size_t left = std::size_t{blockIdx.x} * 128;
      float sum[8][8] = {};
      float4 next_a = four_at<Whole>(m.a, m.side, top + t / 2, t % 2 * 4);
      float4 next_b = four_at<Whole>(m.b, m.side, t / 32, left + t % 32 * 4);
      for (std::size_t next = 8, stage = 0; next < m.side + 8; next += 8, stage ^= 1) {
        const float column[] = {next_a.x, next_a.y, next_a.z, next_a.w};
        for (unsigned k = 0; k < 4; ++k) (&a[stage][t % 2 * 4 + k][0].x)[t / 2] = column[k];
        b[stage][t / 32][t % 32] = next_b;
        __syncthreads();
        if (next < m.side) {
          next_a = four_at<Whole>(m.a, m.side, top + t / 2, next + t % 2 * 4);
          next_b = four_at<Whole>(m.b, m.side, next + t / 32, left + t % 32 * 4);
        }
#pragma unroll
        for (int k = 0; k < 8; ++k) {
          const float4 p[] = {a[stage][k][down], a[stage][k][down + 16]};
          const float4 q[] = {b[stage][k][across], b[stage][k][across + 16]};
          const float u[] = {p[0].x, p[0].y, p[0].z, p[0].w, p[1].x, p[1].y, p[1].z, p[1].w};
          const float v[] = {q[0].x, q[0].y, q[0].z, q[0].w, q[1].x, q[1].y, q[1].z, q[1].w};
#pragma unroll
          for (int i = 0; i < 64; ++i) sum[i / 8][i % 8] += u[i / 8] * v[i % 8];
        }
      }
#pragma unroll
      for (unsigned i = 0; i < 64; ++i) {
        const std::size_t y = top + i / 32 * 64 + down * 4 + i / 8 % 4;
        const std::size_t x = left + i / 4 % 2 * 64 + across * 4 + i % 4;
        if (Whole || (y < m.side && x < m.side)) m.c[y * m.side + x] = sum[i / 8][i % 8];
      }
    }
  };

  struct library {
    static constexpr auto name = "cublas";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    // cuBLAS stores by columns, so it gets B and A. Its default mode does without TF32.
    static void run(args m, cuvette::stream_view stream) {
      const float one = 1;
      const float zero = 0;
      const auto n = static_cast<int>(m.side);
      cuvette::require_success(cublasSgemm(cuvette::cublas(stream), CUBLAS_OP_N, CUBLAS_OP_N, n, n,
                                           n, &one, m.b.data(), n, m.a.data(), n, &zero, m.c.data(),
                                           n));
    }
#endif
  };

  using variants = cuvette::variants<cuvette::family<tiled, cuvette::constants<"tile", 16, 32>>,
                                     optimized, library>;
};
