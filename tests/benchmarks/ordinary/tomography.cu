// Back-projection of parallel beams: each pixel sums what it casts its shadow on in 360 views.

#include <cuvette/experiment.cuh>

struct tomography : cuvette::experiment<tomography> {
  static constexpr auto description = "Back-projects a sinogram onto a square image";
  static constexpr int views = 360;
  static constexpr float turn = 3.14159265F / views;

  struct params {
    cuvette::size_axis side{.gpu = 1024, .cpu = 32};
  };

  struct args {
    cuvette::span<const float> sinogram;
    cuvette::span<float> image;
    int side;
    int bins;

    __host__ __device__ float shadow(int view, int x, int y, float cosine, float sine) const {
      const float t = (x - 0.5F * side) * cosine + (y - 0.5F * side) * sine + 0.5F * bins;
      const int bin = static_cast<int>(t);
      const float* const pair = &sinogram[view * bins + bin];
      return pair[0] + (t - bin) * (pair[1] - pair[0]);
    }

    __host__ __device__ float pixel(int x, int y) const {
      float sum = 0;
      for (int view = 0; view < views; ++view)
        sum += shadow(view, x, y, cosf(view * turn), sinf(view * turn));
      return sum * turn;
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t bins = p.side * 3 / 2 + 8;
    return {memory.input<float>("sinogram", views * bins, cuvette::uniform{0, 1}),
            memory.output<float>("image", p.side * p.side), static_cast<int>(p.side),
            static_cast<int>(bins)};
  }

  static double flops(const args& a) { return 9.0 * views * a.side * a.side; }
  static cuvette::tolerance tolerance() { return {.absolute = 2e-3}; }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (int i = 0; i < a.side * a.side; i += 1 + a.side * a.side / 1000) {
      if (!(fabsf(a.image[i] - a.pixel(i % a.side, i / a.side)) < 2e-3F)) return false;
    }
    return true;
  }

  static dim3 blocksize() { return dim3(16, 16); }
  static dim3 gridsize(const args& a, dim3) {
    return dim3(cuvette::ceil_div(a.side, 16), cuvette::ceil_div(a.side, 16));
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * 16 + threadIdx.x;
    const int y = blockIdx.y * 16 + threadIdx.y;
    if (x < a.side && y < a.side) a.image[y * a.side + x] = a.pixel(x, y);
  }

  // A block works out the directions once.
  struct tabulated {
    __device__ static void kernel(args a) {
      __shared__ float2 directions[views];
      for (int view = threadIdx.y * 16 + threadIdx.x; view < views; view += 256) {
        directions[view] = {cosf(view * turn), sinf(view * turn)};
      }
      __syncthreads();
      const int x = blockIdx.x * 16 + threadIdx.x;
      const int y = blockIdx.y * 16 + threadIdx.y;
      if (x >= a.side || y >= a.side) return;
      float sum = 0;
#pragma unroll 8
      for (int view = 0; view < views; ++view)
        sum += a.shadow(view, x, y, directions[view].x, directions[view].y);
      a.image[y * a.side + x] = sum * turn;
    }
  };

  using variants = cuvette::variants<tabulated>;
};
