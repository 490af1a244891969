// Converts a video frame from NV12, whose colour has half the resolution, to 8-bit RGBA.

#include <cuvette/experiment.cuh>

struct chroma : cuvette::experiment<chroma> {
  static constexpr auto description = "An NV12 frame as RGBA";

  struct params {
    cuvette::size_axis width{.gpu = 3840, .cpu = 160, .multiple_of = 4};
    cuvette::size_axis height{.gpu = 2160, .cpu = 36, .multiple_of = 2};
  };

  static bool feasible(params p) { return p.width % 4 == 0 && p.height % 2 == 0; }

  struct args {
    cuvette::span<const std::uint8_t> luma;
    cuvette::span<const std::uint8_t> colour;
    cuvette::span<unsigned> rgba;
    int width;
    int height;

    __host__ __device__ void convert(int x, int y) const {
      const int pair = y / 2 * width + x / 2 * 2;
      rgba[y * width + x] = pixel(luma[y * width + x], colour[pair], colour[pair + 1]);
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t size = p.width * p.height;
    const cuvette::uniform range{16, 236};
    return {memory.input<std::uint8_t>("luma", size, range),
            memory.input<std::uint8_t>("colour", size / 2, range),
            memory.output<unsigned>("rgba", size), static_cast<int>(p.width),
            static_cast<int>(p.height)};
  }

  __host__ __device__ static unsigned clamped(int x) {
    if (x < 0) return 0;
    return x > 255 ? 255 : x;
  }

  __host__ __device__ static unsigned pixel(int y, int u, int v) {
    const int grey = 298 * (y - 16) + 128;
    return clamped((grey + 409 * (v - 128)) >> 8) |
           clamped((grey - 100 * (u - 128) - 208 * (v - 128)) >> 8) << 8 |
           clamped((grey + 516 * (u - 128)) >> 8) << 16 | 0xff000000;
  }

  static void reference(args a) {
    for (int i = 0; i < a.width * a.height; ++i) a.convert(i % a.width, i / a.width);
  }

  static dim3 blocksize() { return dim3(32, 8); }
  static dim3 gridsize(const args& a, dim3) {
    return dim3(cuvette::ceil_div(a.width, 32), cuvette::ceil_div(a.height, 8));
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int y = blockIdx.y * 8 + threadIdx.y;
    if (x < a.width && y < a.height) a.convert(x, y);
  }

  // A thread has four pixels in each of two rows.
  struct packed {
    static dim3 gridsize(const args& a, dim3) {
      return dim3(cuvette::ceil_div(a.width, 128), cuvette::ceil_div(a.height, 16));
    }

    __device__ static void kernel(args a) {
      const int x = blockIdx.x * 32 + threadIdx.x;
      const int y = blockIdx.y * 8 + threadIdx.y;
      const int pitch = a.width / 4;
      if (x >= pitch || 2 * y >= a.height) return;
      const uchar4 c = a.colour.as<uchar4>()[y * pitch + x];
      for (int row = 0; row < 2; ++row) {
        const int i = (2 * y + row) * pitch + x;
        const uchar4 l = a.luma.as<uchar4>()[i];
        a.rgba.as<uint4>()[i] = {pixel(l.x, c.x, c.y), pixel(l.y, c.x, c.y), pixel(l.z, c.z, c.w),
                                 pixel(l.w, c.z, c.w)};
      }
    }
  };

  using variants = cuvette::variants<packed>;
};
