// A kernel that arithmetic limits: tiles in shared memory, then in registers, raise the work done
// for each byte, and asynchronous copies hide the wait for the next ones. A host reference would
// take minutes, so `check` verifies the product instead.

#include <cuvette/experiment.cuh>

#include <type_traits>
#include <vector>

#if CUVETTE_GPU
#include <cuda_pipeline_primitives.h>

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

  // A block computes Rows x 2 Rows of C, in registers. A larger tile does more for each value that
  // it loads, but needs a larger matrix to give every multiprocessor one.
  template <int Rows>
  struct pipelined {
    static constexpr int rows = Rows;
    static constexpr int columns = 2 * Rows;
    static constexpr int tall = Rows < 64 ? 4 : 8;  // a thread's part of the tile
    static constexpr int wide = Rows / 8;
    static constexpr int threads = Rows / tall * columns / wide;
    static constexpr int depth = 16;
    static constexpr int stages = Rows < 128 ? 3 : 2;  // within the 64 KiB that every GPU has

    struct alignas(16) slice {
      float a[depth][Rows + 4];  // transposed, and padded against bank conflicts
      float b[depth][columns];
    };

    static void run(args m, cuvette::stream_view stream);
  };

  // It takes the tile with which the busiest multiprocessor finishes first. On an H200, that one
  // reaches 60, 79 and 74 % of its peak with 32, 64 and 128 rows, so the largest never pays.
  struct optimized {
    static void run(args m, cuvette::stream_view stream) {
      const auto cost = [&](int rows, double share_of_peak) {
        const auto tiles = cuvette::grid_covering({m.side, m.side}, {2 * rows, rows}).count();
        const auto turns = cuvette::ceil_div(tiles, cuvette::device().multiprocessors);
        return static_cast<double>(turns * rows * rows) / share_of_peak;
      };
      if (cost(64, 0.79) < cost(32, 0.6)) {
        pipelined<64>::run(m, stream);
      } else {
        pipelined<32>::run(m, stream);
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

  using variants =
      cuvette::variants<cuvette::family<tiled, cuvette::constants<"tile", 16, 32>>,
                        cuvette::family<pipelined, cuvette::constants<"rows", 32, 64, 128>>,
                        optimized, library>;
};

#if CUVETTE_GPU
/// From global to shared memory, past the registers. It may arrive as late as `await_groups`.
template <class T>
__device__ void start_copy(T* to, const T* from) {
  __pipeline_memcpy_async(to, from, sizeof(T));
}
__device__ void end_group() { __pipeline_commit(); }
__device__ void await_groups(int but_latest) { __pipeline_wait_prior(but_latest); }
#else
template <class T>
void start_copy(T* to, const T* from) {
  *to = *from;
}
void end_group() {}
void await_groups(int /*but_latest*/) {}
#endif

/// Brings a block's slices of A and B, one after the other. Only the first can be short, and what
/// lies past the matrix's edge repeats that edge, so all later copies go unguarded.
template <class Tile, int Width>
struct slice_reader {
  using piece = std::conditional_t<Width == 4, float4, float>;  // of B
  static constexpr int a_step = Tile::threads / 8;  // rows that the block copies at once
  static constexpr int a_rows = Tile::rows / a_step;
  static constexpr int b_step = Tile::threads * Width / Tile::columns;

  const int a_y = threadIdx.x / 8;
  const int a_k = threadIdx.x % 8;
  const int b_k = threadIdx.x * Width / Tile::columns;
  const int b_x = threadIdx.x * Width % Tile::columns;
  const std::int64_t side;
  const float* a[a_rows];
  const float* b;

  __device__ slice_reader(const matmul::args& m, int top, int left, int missing) : side(m.side) {
    const int last = static_cast<int>(side) - 1;
    for (int i = 0; i < a_rows; ++i) {
      a[i] = m.a.data() + min(top + a_y + i * a_step, last) * side + a_k - missing;
    }
    b = m.b.data() + (b_k - missing) * side + min(left + b_x, last + 1 - Width);
  }

  template <class T>
  __device__ static void copy_or_zero(bool exists, float* to, const float* from) {
    if (exists) {
      start_copy(reinterpret_cast<T*>(to), reinterpret_cast<const T*>(from));
    } else {
      *reinterpret_cast<T*>(to) = {};
    }
  }

  __device__ void next(typename Tile::slice& to, int missing = 0) {
#pragma unroll
    for (int i = 0; i < a_rows; ++i) {
      for (int k = 0; k < Tile::depth; k += 8) {
        copy_or_zero<float>(a_k + k >= missing, &to.a[a_k + k][a_y + i * a_step], a[i] + k);
      }
      a[i] += Tile::depth;
    }
#pragma unroll
    for (int k = 0; k < Tile::depth; k += b_step) {
      copy_or_zero<piece>(b_k + k >= missing, &to.b[b_k + k][b_x], b + k * side);
    }
    b += Tile::depth * side;
  }
};

/// Reads groups of four that lie `apart`.
template <int Count>
__device__ void read_fours(float (&to)[Count], const float* from, int apart) {
#pragma unroll
  for (int i = 0; i < Count; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(from + i / 4 * apart);
    to[i] = four.x;
    to[i + 1] = four.y;
    to[i + 2] = four.z;
    to[i + 3] = four.w;
  }
}

template <class Tile, int Width>
__global__ void __launch_bounds__(Tile::threads) multiply(matmul::args m) {
  extern __shared__ float4 memory[];
  auto* ring = reinterpret_cast<typename Tile::slice*>(memory);
  const int side = static_cast<int>(m.side);
  const int top = blockIdx.y * Tile::rows;
  const int left = blockIdx.x * Tile::columns;
  const int slices = cuvette::ceil_div(side, Tile::depth);
  const int missing = slices * Tile::depth - side;

  slice_reader<Tile, Width> reader(m, top, left, missing);
  reader.next(ring[0], missing);
  end_group();
  for (int i = 1; i < Tile::stages - 1; ++i) {
    if (i < slices) reader.next(ring[i]);
    end_group();
  }
  await_groups(Tile::stages - 2);
  __syncthreads();

  // A warp is 4x8 threads. Close lanes share addresses, which halves the passes of a wide read.
  const unsigned t = threadIdx.x;
  const int y = t / 64 * 4 * Tile::tall + (t / 16 % 2 * 2 + t % 2) * 4;
  const int x = t / 32 % 2 * 8 * Tile::wide + t / 2 % 8 * 4;
  float sum[Tile::tall][Tile::wide] = {};
  float a[2][Tile::tall];  // one set is multiplied while the other is read
  float b[2][Tile::wide];
  read_fours(a[0], &ring[0].a[0][y], 16);
  read_fours(b[0], &ring[0].b[0][x], 32);

  for (int rest = slices, stage = 0, spent = Tile::stages - 1; rest > 0; --rest) {
    if (rest >= Tile::stages) reader.next(ring[spent]);
    end_group();
#pragma unroll
    for (int k = 0; k < Tile::depth; ++k) {
      const int next = (k + 1) % Tile::depth;
      if (next == 0) {
        await_groups(Tile::stages - 2);
        __syncthreads();
        spent = stage;
        if (rest > 1) stage = stage + 1 < Tile::stages ? stage + 1 : 0;
      }
      read_fours(a[next % 2], &ring[stage].a[next][y], 16);
      read_fours(b[next % 2], &ring[stage].b[next][x], 32);
      // Back and forth, so that each product shares an operand with the last: the register file
      // cannot deliver three in a cycle.
#pragma unroll
      for (int step = 0; step < Tile::tall * Tile::wide; ++step) {
        const int j = step / Tile::tall;
        const int i = j % 2 == 0 ? step % Tile::tall : Tile::tall - 1 - step % Tile::tall;
        sum[i][j] += a[k % 2][i] * b[k % 2][j];
      }
    }
  }

  // Wide stores would tie the sums to registers whose banks collide with those of B.
#pragma unroll
  for (int i = 0; i < Tile::tall; ++i) {
    const int row = top + y + i / 4 * 16 + i % 4;
    float* c = m.c.data() + row * m.side + left + x;
#pragma unroll
    for (int j = 0; j < Tile::wide; ++j) {
      const int along = j / 4 * 32 + j % 4;
      if (row < side && left + x + along < side) c[along] = sum[i][j];
    }
  }
}

template <int Rows>
void matmul::pipelined<Rows>::run(args m, cuvette::stream_view stream) {
  const bool aligned = m.side % 4 == 0;
  cuvette::make_kernel(aligned ? multiply<pipelined, 4> : multiply<pipelined, 1>)
      .grid(cuvette::grid_covering({m.side, m.side}, {columns, rows}))
      .block(threads)
      .shared_bytes(stages * sizeof(slice))
      .launch(stream, m);
}
