// Stereo block matching: the shift of least absolute difference over a window of 7 by 7 pixels.

#include <cuvette/experiment.cuh>

#include <cstdint>

struct disparity : cuvette::experiment<disparity> {
  static constexpr auto description = "Matches the pixels of a stereo pair";
  static constexpr int window = 7;
  static constexpr int shifts = 64;
  static constexpr int tile_width = 32;
  static constexpr int tile_height = 8;

  struct params {
    cuvette::size_axis width{.gpu = 640, .cpu = 64, .multiple_of = tile_width};
    cuvette::size_axis height{.gpu = 480, .cpu = 16, .multiple_of = tile_height};
  };

  static bool feasible(params p) {
    return p.width % tile_width == 0 && p.height % tile_height == 0;
  }

  struct args {
    cuvette::span<const std::uint8_t>
        left;  ///< padded for the window and the shifts, as is `right`
    cuvette::span<const std::uint8_t> right;
    cuvette::span<int> shift;
    int width;
    int height;

    __host__ __device__ int pitch() const { return width + window + shifts - 2; }

    __host__ __device__ void match(int x, int y) const {
      int least = 1 << 30;
      int best = 0;
      for (int d = 0; d < shifts; ++d) {
        int cost = 0;
        for (int r = 0; r < window; ++r) {
          const int first = (y + r) * pitch() + x;
          for (int c = 0; c < window; ++c) cost += abs(left[first + c] - right[first + c + d]);
        }
        if (cost < least) {
          least = cost;
          best = d;
        }
      }
      shift[y * width + x] = best;
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t padded = (p.width + window + shifts - 2) * (p.height + window - 1);
    return {memory.input<std::uint8_t>("left", padded, cuvette::uniform{0, 256}),
            memory.input<std::uint8_t>("right", padded, cuvette::uniform{0, 256}),
            memory.output<int>("shift", p.width * p.height), static_cast<int>(p.width),
            static_cast<int>(p.height)};
  }

  static void reference(args a) {
    for (int y = 0; y < a.height; ++y)
      for (int x = 0; x < a.width; ++x) a.match(x, y);
  }

  static dim3 blocksize() { return {tile_width, tile_height}; }
  static dim3 gridsize(const args& a, dim3) {
    return dim3(a.width / tile_width, a.height / tile_height);
  }

  __device__ static void kernel(args a) {
    a.match(static_cast<int>(blockIdx.x * tile_width + threadIdx.x),
            static_cast<int>(blockIdx.y * tile_height + threadIdx.y));
  }

  // The left window stays in registers, and the block shares its strip of the right image.
  struct tiled {
    __device__ static void kernel(args a) {
      constexpr int rows = tile_height + window - 1;
      constexpr int columns = tile_width + window + shifts - 2;
      __shared__ int strip[rows][columns];
      const int x = threadIdx.x;
      const int y = threadIdx.y;
      const int corner = blockIdx.y * tile_height * a.pitch() + blockIdx.x * tile_width;
      for (int r = y; r < rows; r += tile_height)
        for (int c = x; c < columns; c += tile_width)
          strip[r][c] = a.right[corner + r * a.pitch() + c];
      int patch[window][window];
#pragma unroll
      for (int r = 0; r < window; ++r)
        for (int c = 0; c < window; ++c) patch[r][c] = a.left[corner + (y + r) * a.pitch() + x + c];
      __syncthreads();

      unsigned least = ~0U;  // the cost above the shift, so that the first of equals wins
#pragma unroll 8
      for (int d = 0; d < shifts; ++d) {
        unsigned cost = 0;
#pragma unroll
        for (int r = 0; r < window; ++r)
          for (int c = 0; c < window; ++c) cost = __sad(patch[r][c], strip[y + r][x + c + d], cost);
        least = min(least, cost * shifts + static_cast<unsigned>(d));
      }
      a.shift[(blockIdx.y * tile_height + y) * a.width + blockIdx.x * tile_width + x] =
          static_cast<int>(least % shifts);
    }
  };

  using variants = cuvette::variants<tiled>;
};
