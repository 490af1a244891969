// Rows are read in order and written across. A tile in shared memory makes both sides contiguous,
// padding rids it of bank conflicts, and many loads in flight keep DRAM busy. cuBLAS is the
// yardstick.

#include <cuvette/experiment.cuh>

#if CUVETTE_GPU
#include <cuvette/cublas.cuh>
#endif

struct transpose : cuvette::experiment<transpose> {
  static constexpr auto description = "Transpose of a nearly square matrix of n elements";

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    std::size_t rows;
    std::size_t columns;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto rows = static_cast<std::size_t>(std::sqrt(static_cast<double>(n)));
    const std::size_t size = rows * (n / rows);
    return {memory.input<float>("in", size), memory.output<float>("out", size), rows, n / rows};
  }

  static void reference(args a) {
    for (std::size_t first = 0; first < a.rows; first += 16) {  // in strips, for the host's cache
      for (std::size_t x = 0; x < a.columns; ++x) {
        for (std::size_t y = first; y < first + 16 && y < a.rows; ++y) {
          a.out[x * a.rows + y] = a.in[y * a.columns + x];
        }
      }
    }
  }

  static cuvette::extent gridsize(const args& a, dim3 block) {
    return {cuvette::ceil_div(a.columns, block.x), a.rows};
  }

  __device__ static void kernel(args a) {
    const std::size_t x = cuvette::thread_index();
    if (x < a.columns) a.out[x * a.rows + blockIdx.y] = a.in[blockIdx.y * a.columns + x];
  }

  template <int Side, int Padding>
  struct tiled {
    static int blocksize() { return 256; }
    static cuvette::extent gridsize(const args& a) {
      return cuvette::grid_covering({a.rows, a.columns}, {Side, Side});
    }

    __device__ static void kernel(args a) {
      __shared__ float tile[Side][Side + Padding];
      const std::size_t top = std::size_t{blockIdx.x} * Side;
      const std::size_t left = std::size_t{blockIdx.y} * Side;
      for (unsigned k = 0; k < Side * Side / 256; ++k) {
        const unsigned i = k * 256 + threadIdx.x;
        const std::size_t y = top + i / Side;
        const std::size_t x = left + i % Side;
        if (y < a.rows && x < a.columns) tile[i / Side][i % Side] = a.in[y * a.columns + x];
      }
      __syncthreads();
      for (unsigned k = 0; k < Side * Side / 256; ++k) {
        const unsigned i = k * 256 + threadIdx.x;
        const std::size_t y = top + i % Side;
        const std::size_t x = left + i / Side;
        if (y < a.rows && x < a.columns) a.out[x * a.rows + y] = tile[i % Side][i / Side];
      }
    }
  };

  // A large tile: each thread has 16 loads in flight, and a row of output gets 512 bytes at once.
  struct optimized {
    static constexpr unsigned tall = 128;
    static constexpr unsigned wide = 64;
    static constexpr unsigned threads = 512;
    static constexpr unsigned each = tall * wide / threads;

    static int blocksize() { return threads; }
    static cuvette::extent gridsize(const args& a) {
      return cuvette::grid_covering({a.rows, a.columns}, {tall, wide});
    }

    __device__ static void kernel(args a) {
      __shared__ float tile[tall][wide + 1];
      const std::size_t top = std::size_t{blockIdx.x} * tall;
      const std::size_t left = std::size_t{blockIdx.y} * wide;
      const unsigned height = min(a.rows - top, std::size_t{tall});
      const unsigned width = min(a.columns - left, std::size_t{wide});

      float values[each];
      unsigned x = threadIdx.x % wide;
      unsigned y = threadIdx.x / wide;
      constexpr unsigned down = threads / wide;
      const float* in = a.in.data() + (top + y) * a.columns + left + x;
      for (unsigned k = 0; k < each; ++k) {
        values[k] = x < width && y + k * down < height ? in[a.columns * k * down] : 0;
      }
      for (unsigned k = 0; k < each; ++k) tile[y + k * down][x] = values[k];
      __syncthreads();

      x = threadIdx.x / tall;
      y = threadIdx.x % tall;
      constexpr unsigned across = threads / tall;
      float* out = a.out.data() + (left + x) * a.rows + top + y;
      for (unsigned k = 0; k < each; ++k) {
        if (y < height && x + k * across < width)
          out[a.rows * k * across] = tile[y][x + k * across];
      }
    }
  };

  struct library {
    static constexpr auto name = "cublas";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      const float one = 1;
      const float zero = 0;
      const auto rows = static_cast<int>(a.rows);
      const auto columns = static_cast<int>(a.columns);
      cuvette::require_success(cublasSgeam(cuvette::cublas(stream), CUBLAS_OP_T, CUBLAS_OP_N, rows,
                                           columns, &one, a.in.data(), columns, &zero, a.out.data(),
                                           rows, a.out.data(), rows));
    }
#endif
  };

  using variants = cuvette::variants<
      cuvette::family<tiled, cuvette::constants<"tile", 32>, cuvette::constants<"padding", 0, 1>>,
      optimized, library>;
};
