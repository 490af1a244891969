// A finite impulse response filter of 128 taps, over a signal of n samples.

#include <cuvette/experiment.cuh>

struct fir : cuvette::experiment<fir> {
  static constexpr auto description = "A filter of 128 taps";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 23, .cpu = 1 << 12};
  static constexpr int length = 128;

  struct args {
    cuvette::span<const float> signal;
    cuvette::span<const float> taps;
    cuvette::span<float> out;

    __host__ __device__ float filtered(std::size_t i) const {
      float sum = 0;
      for (int k = 0; k < length; ++k) sum += taps[k] * signal[i + k];
      return sum;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const cuvette::uniform range{-1, 1};
    return {memory.input<float>("signal", n + length, range),
            memory.input<float>("taps", length, range), memory.output<float>("out", n)};
  }

  static double flops(const args& a) { return 2.0 * length * static_cast<double>(a.out.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-3}; }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.out.size(); i += 1 + a.out.size() / 5000) {
      if (!(fabsf(a.out[i] - a.filtered(i)) < 1e-3F)) return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = a.filtered(i);
  }

  // A thread slides along nine consecutive outputs: an odd number keeps the banks apart.
  struct sliding {
    static constexpr int items_per_thread = 9;
    static int blocksize() { return 128; }

    __device__ static void kernel(args a) {
      constexpr int tile = 128 * items_per_thread;
      __shared__ float samples[tile + length];
      __shared__ float taps[length];
      const std::size_t first = std::size_t{blockIdx.x} * tile;
      for (int i = threadIdx.x; i < tile + length; i += 128) {
        samples[i] = first + i < a.signal.size() ? a.signal[first + i] : 0;
      }
      taps[threadIdx.x] = a.taps[threadIdx.x];
      __syncthreads();
      const int own = threadIdx.x * items_per_thread;
      float sum[items_per_thread] = {};
#pragma unroll 32
      for (int k = 0; k < length; ++k) {
        for (int j = 0; j < items_per_thread; ++j) sum[j] += taps[k] * samples[own + j + k];
      }
      __syncthreads();
      for (int j = 0; j < items_per_thread; ++j) samples[own + j] = sum[j];
      __syncthreads();
      for (int i = threadIdx.x; i < tile; i += 128) {
        if (first + i < a.out.size()) a.out[first + i] = samples[i];
      }
    }
  };

  using variants = cuvette::variants<sliding>;
};
