// A bilateral filter of 9 by 9 pixels, which smooths a grey image 1920 wide and keeps its edges.

#include <cuvette/experiment.cuh>

struct bilateral : cuvette::experiment<bilateral> {
  static constexpr auto description = "Edge-preserving smoothing";
  static constexpr int width = 1920;

  struct params {
    cuvette::size_axis rows{.gpu = 1080, .cpu = 1};
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    int rows;

    __host__ __device__ float at(int x, int y) const {
      const int column = x < 0 ? 0 : (x < width ? x : width - 1);
      const int row = y < 0 ? 0 : (y < rows ? y : rows - 1);
      return in[row * width + column];
    }

    __host__ __device__ float filtered(int x, int y) const {
      const float centre = at(x, y);
      float sum = 0;
      float total = 0;
      for (int dy = -4; dy <= 4; ++dy) {
        for (int dx = -4; dx <= 4; ++dx) {
          const float v = at(x + dx, y + dy);
          const float weight = expf(-0.05F * static_cast<float>(dx * dx + dy * dy) -
                                    12 * (v - centre) * (v - centre));
          sum += weight * v;
          total += weight;
        }
      }
      return sum / total;
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("in", width * p.rows, cuvette::uniform{0, 1}),
            memory.output<float>("out", width * p.rows), static_cast<int>(p.rows)};
  }

  static cuvette::tolerance tolerance() { return {.absolute = 1e-3}; }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (int i = 0; i < width * a.rows; i += 397) {
      if (!(fabsf(a.out[i] - a.filtered(i % width, i / width)) < 1e-3F)) return false;
    }
    return true;
  }

  static dim3 blocksize() { return {32, 8}; }
  static dim3 gridsize(const args& a, dim3) { return dim3(width / 32, (a.rows + 7) / 8); }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int y = blockIdx.y * 8 + threadIdx.y;
    if (y < a.rows) a.out[y * width + x] = a.filtered(x, y);
  }

  struct tiled {
    __device__ static void kernel(args a) {
      __shared__ float tile[16][40];
      const int left = blockIdx.x * 32;
      const int top = blockIdx.y * 8;
      const int x = threadIdx.x;
      const int y = threadIdx.y;
      for (int k = y * 32 + x; k < 640; k += 256)
        tile[k / 40][k % 40] = a.at(left + k % 40 - 4, top + k / 40 - 4);
      __syncthreads();
      if (top + y >= a.rows) return;
      const float centre = tile[y + 4][x + 4];
      float sum = 0;
      float total = 0;
#pragma unroll
      for (int dy = -4; dy <= 4; ++dy) {
#pragma unroll
        for (int dx = -4; dx <= 4; ++dx) {
          const float v = tile[y + 4 + dy][x + 4 + dx];
          const float weight = __expf(-0.05F * static_cast<float>(dx * dx + dy * dy) -
                                      12 * (v - centre) * (v - centre));
          sum += weight * v;
          total += weight;
        }
      }
      a.out[(top + y) * width + left + x] = sum / total;
    }
  };

  using variants = cuvette::variants<tiled>;
};
