// Fourier transforms of 512 complex points, one to a block, by Stockham's radix-2 algorithm.

#include <cuvette/experiment.cuh>

#include <complex>
#include <numbers>

struct fourier : cuvette::experiment<fourier> {
  static constexpr auto description = "A batch of complex FFTs of 512 points";
  static constexpr int points = 512;
  static constexpr int half = points / 2;
  static constexpr double turn = -2 * std::numbers::pi / points;

  struct params {
    cuvette::size_axis batch{.gpu = 8192, .cpu = 8};
  };

  /// Real and imaginary parts alternate.
  struct args {
    cuvette::span<const float> signal;
    cuvette::span<const float> roots;
    cuvette::span<float> spectrum;
    int batch;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const auto root = [](std::size_t i) {
      const double angle = turn * static_cast<double>(i >> 1);
      return i % 2 == 0 ? std::cos(angle) : std::sin(angle);
    };
    return {memory.input<float>("signal", p.batch * 2 * points),
            memory.input<float>("roots", 2 * half, root),
            memory.output<float>("spectrum", p.batch * 2 * points), static_cast<int>(p.batch)};
  }

  static double flops(const args& a) { return 5.0 * points * std::log2(points) * a.batch; }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-3}; }

  // The host sums a sample of the coefficients directly, and the baseline answers for the rest.
  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (int i = 0; i < a.batch * points; i += 1 + 2 * a.batch) {
      const float* signal = &a.signal[i / points * points * 2];
      std::complex<double> error(a.spectrum[2 * i], a.spectrum[2 * i + 1]);
      for (int t = 0; t < points; ++t) {
        error -= std::complex<double>(signal[2 * t], signal[2 * t + 1]) *
                 std::polar(1.0, turn * t * (i % points));
      }
      if (!(std::abs(error) <= tolerance().absolute)) return false;
    }
    return true;
  }

  static int blocksize() { return half; }
  static dim3 gridsize(const args& a, dim3) { return a.batch; }

  template <class Root>
  __device__ static void transform(const args& a, Root root) {
    __shared__ float2 stages[2][points];
    const int t = threadIdx.x;
    const std::size_t first = std::size_t{blockIdx.x} * points;
    for (int i = t; i < points; i += half) stages[0][i] = a.signal.as<float2>()[first + i];
    __syncthreads();
    int from = 0;
    for (int length = 1; length < points; length *= 2, from ^= 1) {
      const int k = t & (length - 1);
      const float2 w = root(k * (half / length));
      const float2 even = stages[from][t];
      const float2 odd = stages[from][t + half];
      const float2 turned{odd.x * w.x - odd.y * w.y, odd.x * w.y + odd.y * w.x};
      stages[from ^ 1][2 * t - k] = {even.x + turned.x, even.y + turned.y};
      stages[from ^ 1][2 * t - k + length] = {even.x - turned.x, even.y - turned.y};
      __syncthreads();
    }
    for (int i = t; i < points; i += half) a.spectrum.as<float2>()[first + i] = stages[from][i];
  }

  __device__ static void kernel(args a) {
    transform(a, [](int k) {
      const float angle = static_cast<float>(turn) * k;
      return float2{cosf(angle), sinf(angle)};
    });
  }

  struct tabulated {
    __device__ static void kernel(args a) {
      transform(a, [&](int k) { return a.roots.as<float2>()[k]; });
    }
  };

  using variants = cuvette::variants<tabulated>;
};
