// A layer of a neural vocoder: a convolution in time, of 7 taps and 128 channels, then leaky ReLU.

#include <cuvette/experiment.cuh>

#include <cuda_fp16.h>
#if CUVETTE_GPU
#include <mma.h>
#endif

#include <vector>

struct vocoder : cuvette::experiment<vocoder> {
  static constexpr auto description = "Convolves a sequence of feature vectors";
  static constexpr int channels = 128;
  static constexpr int taps = 7;
  static constexpr int depth = taps * channels;

  struct params {
    cuvette::size_axis frames{.gpu = 1 << 15, .cpu = 128, .multiple_of = 128};
  };

  static bool feasible(params p) { return p.frames % 128 == 0; }

  struct args {
    cuvette::span<const __half> signal;   ///< by frame and channel, padded for the taps
    cuvette::span<const __half> weights;  ///< by tap, input channel and output channel
    cuvette::span<float> out;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {
        memory.input<__half>("signal", (p.frames + taps - 1) * channels, cuvette::uniform{-1, 1}),
        memory.input<__half>("weights", std::size_t{depth} * channels, cuvette::uniform{-0.1, 0.1}),
        memory.output<float>("out", p.frames * channels)};
  }

  static double flops(const args& a) { return 2.0 * depth * static_cast<double>(a.out.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 2e-3}; }

  __host__ __device__ static float leaky(float x) { return fmaxf(x, 0.1F * x); }

  static void reference(args a) {
    const std::vector<float> signal(a.signal.begin(), a.signal.end());
    const std::vector<float> weights(a.weights.begin(), a.weights.end());
    for (std::size_t first = 0; first < a.out.size(); first += channels) {
      float sum[channels] = {};
      for (int k = 0; k < depth; ++k)
        for (int c = 0; c < channels; ++c) sum[c] += signal[first + k] * weights[k * channels + c];
      for (int c = 0; c < channels; ++c) a.out[first + c] = leaky(sum[c]);
    }
  }

  static int blocksize() { return 256; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / 256); }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    const std::size_t c = i % channels;
    float sum = 0;
    for (int k = 0; k < depth; ++k)
      sum += __half2float(a.signal[i - c + k]) * __half2float(a.weights[k * channels + c]);
    a.out[i] = leaky(sum);
  }

#if CUVETTE_GPU
  using signal_tile =
      nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, __half, nvcuda::wmma::row_major>;
  using weight_tile =
      nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, 16, 16, 16, __half, nvcuda::wmma::row_major>;
  using sum_tile = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;

  __device__ static void finish(float* to, sum_tile& sum) {
    for (float& x : sum.x) x = leaky(x);
    nvcuda::wmma::store_matrix_sync(to, sum, channels, nvcuda::wmma::mem_row_major);
  }
#endif

  // A warp computes one tile of 16 by 16, straight from global memory.
  struct direct {
    static constexpr cuvette::architecture needs{"80"};
    static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / channels / 16); }
#if CUVETTE_GPU
    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * 16 * channels;
      const int column = threadIdx.x / 32 * 16;
      sum_tile sum;
      nvcuda::wmma::fill_fragment(sum, 0.0F);
      for (int k = 0; k < depth; k += 16) {
        signal_tile x;
        weight_tile w;
        nvcuda::wmma::load_matrix_sync(x, &a.signal[first + k], channels);
        nvcuda::wmma::load_matrix_sync(w, &a.weights[k * channels + column], channels);
        nvcuda::wmma::mma_sync(sum, x, w, sum);
      }
      finish(&a.out[first + column], sum);
    }
#endif
  };

  // A block shares 128 frames, and the weights 32 rows at a time. A warp computes 32 by 64.
  struct staged {
    static constexpr cuvette::architecture needs{"80"};
    static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / channels / 128); }
#if CUVETTE_GPU
    template <int Rows, int Pitch>
    __device__ static void stage(__half (&to)[Rows][Pitch], const __half* from) {
      for (unsigned i = threadIdx.x; i < Rows * 16; i += 256)
        reinterpret_cast<uint4*>(to[i / 16])[i % 16] = reinterpret_cast<const uint4*>(from)[i];
    }

    __device__ static void kernel(args a) {
      alignas(32) __shared__ __half signal[128 + taps - 1][channels + 16];
      alignas(32) __shared__ __half weights[32][channels + 8];
      const std::size_t first = std::size_t{blockIdx.x} * 128 * channels;
      const int row = threadIdx.x / 64 * 32;
      const int column = threadIdx.x / 32 % 2 * 64;
      stage(signal, &a.signal[first]);
      sum_tile sum[2][4];
#pragma unroll
      for (int t = 0; t < 8; ++t) nvcuda::wmma::fill_fragment(sum[t / 4][t % 4], 0.0F);
      for (int slice = 0; slice < depth; slice += 32) {
        stage(weights, &a.weights[slice * channels]);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 32; k += 16) {
          signal_tile x[2];
          for (int i = 0; i < 2; ++i)
            nvcuda::wmma::load_matrix_sync(
                x[i], &signal[row + 16 * i + slice / channels][slice % channels + k],
                channels + 16);
#pragma unroll
          for (int j = 0; j < 4; ++j) {
            weight_tile w;
            nvcuda::wmma::load_matrix_sync(w, &weights[k][column + 16 * j], channels + 8);
            for (int i = 0; i < 2; ++i) nvcuda::wmma::mma_sync(sum[i][j], x[i], w, sum[i][j]);
          }
        }
        __syncthreads();
      }
#pragma unroll
      for (int t = 0; t < 8; ++t)
        finish(&a.out[first + (row + t / 4 * 16) * channels + column + t % 4 * 16],
               sum[t / 4][t % 4]);
    }
#endif
  };

  using variants = cuvette::variants<direct, staged>;
};
