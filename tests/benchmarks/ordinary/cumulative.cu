// The running sums along each row of a matrix, by a thread, a warp or a block for each row.

#include <cuvette/experiment.cuh>

struct cumulative : cuvette::experiment<cumulative> {
  static constexpr auto description = "Inclusive prefix sums of each row";

  struct params {
    cuvette::size_axis rows{.gpu = 10000, .cpu = 12};
    cuvette::size_axis columns{.gpu = 2000, .cpu = 600};
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    int rows;
    int columns;

    __host__ __device__ void sum_row(std::size_t row) const {
      float sum = 0;
      for (int x = 0; x < columns; ++x) {
        sum += in[row * columns + x];
        out[row * columns + x] = sum;
      }
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("in", p.rows * p.columns, cuvette::uniform{0, 1}),
            memory.output<float>("out", p.rows * p.columns), static_cast<int>(p.rows),
            static_cast<int>(p.columns)};
  }

  static double flops(const args& a) { return 1.0 * a.rows * a.columns; }
  static double tolerance() { return 1e-4; }

  static void reference(args a) {
    for (int row = 0; row < a.rows; ++row) a.sum_row(row);
  }

  static dim3 gridsize(const args& a, dim3 block) { return cuvette::ceil_div(a.rows, block.x); }

  __device__ static void kernel(args a) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < a.rows) a.sum_row(row);
  }

  struct by_warp {
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) { return cuvette::ceil_div(a.rows, 4); }

    __device__ static void kernel(args a) {
      const int row = blockIdx.x * 4 + threadIdx.x / 32;
      const int lane = threadIdx.x % 32;
      if (row >= a.rows) return;
      float carry = 0;
      for (int first = 0; first < a.columns; first += 32) {
        const bool inside = first + lane < a.columns;
        const std::size_t i = static_cast<std::size_t>(row) * a.columns + first + lane;
        float sum = inside ? a.in[i] : 0;
        for (int step = 1; step < 32; step *= 2) {
          const float earlier = __shfl_up_sync(~0U, sum, step);
          if (lane >= step) sum += earlier;
        }
        sum += carry;
        if (inside) a.out[i] = sum;
        carry = __shfl_sync(~0U, sum, 31);
      }
    }
  };

  // Hillis and Steele's scan, between two arrays in shared memory.
  struct by_block {
    static int blocksize() { return 256; }
    static dim3 gridsize(const args& a, dim3) { return a.rows; }

    __device__ static void kernel(args a) {
      __shared__ float sums[2][256];
      const int t = threadIdx.x;
      float carry = 0;
      for (int first = 0; first < a.columns; first += 256) {
        const bool inside = first + t < a.columns;
        const std::size_t i = std::size_t{blockIdx.x} * a.columns + first + t;
        int from = 0;
        sums[from][t] = inside ? a.in[i] : 0;
        __syncthreads();
        for (int step = 1; step < 256; step *= 2, from ^= 1) {
          sums[from ^ 1][t] = sums[from][t] + (t >= step ? sums[from][t - step] : 0);
          __syncthreads();
        }
        if (inside) a.out[i] = carry + sums[from][t];
        carry += sums[from][255];
        __syncthreads();
      }
    }
  };

  using variants = cuvette::variants<by_warp, by_block>;
};
