// The Mandelbrot set in double precision: the steps that each pixel takes to escape, up to 256.

#include <cuvette/experiment.cuh>

struct mandelbrot : cuvette::experiment<mandelbrot> {
  static constexpr auto description = "Escape times of the Mandelbrot set";

  struct params {
    cuvette::size_axis width{.gpu = 2560, .cpu = 80};
    cuvette::size_axis height{.gpu = 1440, .cpu = 45};
  };

  struct args {
    cuvette::span<int> steps;
    int width;
    int height;
    double pixel;

    __host__ __device__ int escape(int column, int row) const {
      const double re = -2.2 + column * pixel;
      const double im = (row - 0.5 * height) * pixel;
      double x = 0;
      double y = 0;
      int count = 0;
      while (count < 256 && x * x + y * y < 4) {
        const double next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
        ++count;
      }
      return count;
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const int width = static_cast<int>(p.width);
    return {memory.output<int>("steps", p.width * p.height), width, static_cast<int>(p.height),
            3.4 / width};
  }

  // Rounding may change the fate of a few pixels at the boundary.
  static bool check(args a) {
    int tried = 0;
    int wrong = 0;
    for (int i = 0; i < a.width * a.height; i += 37) {
      ++tried;
      if (a.steps[i] != a.escape(i % a.width, i / a.width)) ++wrong;
    }
    return wrong <= tried / 100;
  }

  static dim3 blocksize() { return dim3(16, 16); }
  static dim3 gridsize(const args& a, dim3) {
    return dim3(cuvette::ceil_div(a.width, 16), cuvette::ceil_div(a.height, 16));
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < a.width && y < a.height) a.steps[y * a.width + x] = a.escape(x, y);
  }
};
