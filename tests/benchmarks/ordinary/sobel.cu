// Sobel edge strength of an 8-bit image, whose border pixels repeat outwards.

#include <cuvette/experiment.cuh>

#include <cstdint>

struct sobel : cuvette::experiment<sobel> {
  static constexpr auto description = "Gradient magnitude of a grey image";

  struct params {
    cuvette::size_axis width{.gpu = 1920, .cpu = 70};
    cuvette::size_axis height{.gpu = 1080, .cpu = 40};
  };

  struct args {
    cuvette::span<const std::uint8_t> image;
    cuvette::span<std::uint8_t> edges;
    int width;
    int height;

    __host__ __device__ int pixel(int x, int y) const {
      const int column = x < 0 ? 0 : (x < width ? x : width - 1);
      const int row = y < 0 ? 0 : (y < height ? y : height - 1);
      return image[row * width + column];
    }

    __host__ __device__ void filter(int x, int y) const {
      edges[y * width + x] = strength([&](int dx, int dy) { return pixel(x + dx, y + dy); });
    }
  };

  template <class Pixel>
  __host__ __device__ static std::uint8_t strength(Pixel at) {
    const int gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const int gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return static_cast<std::uint8_t>((abs(gx) + abs(gy)) / 8);
  }

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<std::uint8_t>("image", p.width * p.height, cuvette::uniform{0, 256}),
            memory.output<std::uint8_t>("edges", p.width * p.height), static_cast<int>(p.width),
            static_cast<int>(p.height)};
  }

  static void reference(args a) {
    for (int y = 0; y < a.height; ++y)
      for (int x = 0; x < a.width; ++x) a.filter(x, y);
  }

  static dim3 blocksize() { return {16, 16}; }
  static dim3 gridsize(const args& a, dim3) {
    return dim3((a.width + 15) / 16, (a.height + 15) / 16);
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < a.width && y < a.height) a.filter(x, y);
  }

  // A thread walks down eight rows with its window in registers.
  struct sliding {
    static constexpr int rows = 8;
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) {
      return dim3((a.width + 127) / 128, (a.height + rows - 1) / rows);
    }

    __device__ static void kernel(args a) {
      const int x = blockIdx.x * blockDim.x + threadIdx.x;
      const int top = blockIdx.y * rows;
      if (x >= a.width) return;
      int window[rows + 2][3];
#pragma unroll
      for (int r = 0; r < rows + 2; ++r)
        for (int c = 0; c < 3; ++c) window[r][c] = a.pixel(x + c - 1, top + r - 1);
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        const std::uint8_t edge =
            strength([&](int dx, int dy) { return window[r + 1 + dy][1 + dx]; });
        if (top + r < a.height) a.edges[(top + r) * a.width + x] = edge;
      }
    }
  };

  using variants = cuvette::variants<sliding>;
};
