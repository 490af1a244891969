// The 3x3 median filter of an 8-bit image, whose edges repeat.

#include <cuvette/experiment.cuh>

#include <algorithm>

struct median : cuvette::experiment<median> {
  static constexpr auto description = "3x3 median filter of a grey image";

  struct params {
    cuvette::size_axis width{.gpu = 2560, .cpu = 100};
    cuvette::size_axis height{.gpu = 1440, .cpu = 70};
  };

  struct args {
    cuvette::span<const std::uint8_t> in;
    cuvette::span<std::uint8_t> out;
    int width;
    int height;

    __host__ __device__ static int within(int i, int size) {
      if (i < 0) return 0;
      return i < size ? i : size - 1;
    }

    __host__ __device__ int at(int x, int y) const {
      return in[within(y, height) * width + within(x, width)];
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<std::uint8_t>("in", p.width * p.height),
            memory.output<std::uint8_t>("out", p.width * p.height), static_cast<int>(p.width),
            static_cast<int>(p.height)};
  }

  static void reference(args a) {
    for (int i = 0; i < a.width * a.height; ++i) {
      int near[9];
      for (int k = 0; k < 9; ++k) near[k] = a.at(i % a.width + k % 3 - 1, i / a.width + k / 3 - 1);
      std::nth_element(near, near + 4, near + 9);
      a.out[i] = near[4];
    }
  }

  /// In rising order.
  __device__ static int3 sorted(int p, int q, int r) {
    return {min(min(p, q), r), max(min(p, q), min(max(p, q), r)), max(max(p, q), r)};
  }

  /// A thread moves down a column, and keeps the sorted rows that the next pixel shares.
  template <int Pixels>
  __device__ static void filter(const args& a) {
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int top = (blockIdx.y * 8 + threadIdx.y) * Pixels;
    if (x >= a.width) return;
    const auto row = [&](int y) { return sorted(a.at(x - 1, y), a.at(x, y), a.at(x + 1, y)); };
    int3 above = row(top - 1);
    int3 here = row(top);
    for (int y = top; y < top + Pixels && y < a.height; ++y) {
      const int3 below = row(y + 1);
      a.out[y * a.width + x] =
          sorted(sorted(above.x, here.x, below.x).z, sorted(above.y, here.y, below.y).y,
                 sorted(above.z, here.z, below.z).x)
              .y;
      above = here;
      here = below;
    }
  }

  static dim3 blocksize() { return {32, 8}; }
  static dim3 gridsize(const args& a, dim3) {
    return dim3(cuvette::ceil_div(a.width, 32), cuvette::ceil_div(a.height, 8));
  }
  __device__ static void kernel(args a) { filter<1>(a); }

  struct sliding {
    static dim3 gridsize(const args& a, dim3) {
      return dim3(cuvette::ceil_div(a.width, 32), cuvette::ceil_div(a.height, 64));
    }
    __device__ static void kernel(args a) { filter<8>(a); }
  };

  using variants = cuvette::variants<sliding>;
};
