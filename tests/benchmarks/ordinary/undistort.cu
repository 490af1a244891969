// Removes a lens's radial and tangential distortion from an RGB image, by bilinear sampling.

#include <cuvette/experiment.cuh>

#include <cstdint>

struct undistort : cuvette::experiment<undistort> {
  static constexpr auto description = "Resamples a photograph through a lens model";

  struct params {
    cuvette::size_axis width{.gpu = 3840, .cpu = 64};
    cuvette::size_axis height{.gpu = 2160, .cpu = 36};
  };

  struct args {
    cuvette::span<const std::uint8_t> photo;
    cuvette::span<std::uint8_t> straight;
    int width;
    int height;

    __host__ __device__ void resample(int x, int y) const {
      const auto right = static_cast<float>(width - 1);
      const auto bottom = static_cast<float>(height - 1);
      const float focal = 0.5F * static_cast<float>(width + height);
      const float u = (static_cast<float>(x) - 0.5F * right) / focal;
      const float v = (static_cast<float>(y) - 0.5F * bottom) / focal;
      const float r2 = u * u + v * v;
      const float radial = 1 + r2 * (-0.21F + 0.05F * r2);
      const float bent_u = u * radial + 0.002F * u * v + 0.001F * (r2 + 2 * u * u);
      const float bent_v = v * radial + 0.002F * u * v + 0.001F * (r2 + 2 * v * v);
      const float sx = fminf(fmaxf(focal * bent_u + 0.5F * right, 0.0F), right);
      const float sy = fminf(fmaxf(focal * bent_v + 0.5F * bottom, 0.0F), bottom);
      const int x0 = static_cast<int>(sx);
      const int y0 = static_cast<int>(sy);
      const int x1 = x0 + 1 < width ? x0 + 1 : x0;
      const int y1 = y0 + 1 < height ? y0 + 1 : y0;
      const float fx = sx - static_cast<float>(x0);
      const float fy = sy - static_cast<float>(y0);
      for (int c = 0; c < 3; ++c) {
        const float upper = (1 - fx) * level(x0, y0, c) + fx * level(x1, y0, c);
        const float lower = (1 - fx) * level(x0, y1, c) + fx * level(x1, y1, c);
        straight[place(x, y) + c] = static_cast<std::uint8_t>(rintf((1 - fy) * upper + fy * lower));
      }
    }

    __host__ __device__ std::size_t place(int x, int y) const {
      return 3 * (static_cast<std::size_t>(y) * width + x);
    }

    __host__ __device__ float level(int x, int y, int channel) const {
      return static_cast<float>(photo[place(x, y) + channel]);
    }
  };

  static bool within_a_level(cuvette::span<const std::uint8_t> got,
                             cuvette::span<const std::uint8_t> expected) {
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (abs(got[i] - expected[i]) > 1) return false;
    }
    return true;
  }

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t bytes = 3 * p.width * p.height;
    return {memory.input<std::uint8_t>("photo", bytes, cuvette::uniform{0, 256}),
            memory.output<std::uint8_t>("straight", bytes, within_a_level),
            static_cast<int>(p.width), static_cast<int>(p.height)};
  }

  static void reference(args a) {
    for (int y = 0; y < a.height; ++y)
      for (int x = 0; x < a.width; ++x) a.resample(x, y);
  }

  static dim3 blocksize() { return {32, 8}; }
  static dim3 gridsize(const args& a, dim3) {
    return dim3((a.width + 31) / 32, (a.height + 7) / 8);
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < a.width && y < a.height) a.resample(x, y);
  }
};
