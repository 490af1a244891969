// Memory moves in sectors of 32 bytes, however few of them a thread wants: try -a stride=1,2,8,32.
// It also shows `params`, for a second axis, and `bytes_moved`, to count only the bytes in use.

#include <cuvette/experiment.cuh>

#if CUVETTE_GPU
#include <cuvette/cublas.cuh>
#endif

struct strided : cuvette::experiment<strided> {
  static constexpr auto description = "Copy of one element in every 'stride'";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 24};

  struct params {
    std::size_t n = 0;
    std::uint16_t stride = 8;
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    std::size_t stride;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("in", (p.n - 1) * p.stride + 1), memory.output<float>("out", p.n),
            p.stride};
  }

  static std::size_t bytes_moved(const args& a) { return 2 * a.out.size_bytes(); }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[i * a.stride];
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = a.in[i * a.stride];
  }

  // Four loads in flight, a block's width apart so that a warp's lanes stay neighbours.
  struct optimized {
    static constexpr int items_per_thread = 4;

    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * 4 + threadIdx.x;
      float values[4] = {};
      for (std::size_t k = 0; k < 4; ++k) {
        const std::size_t i = first + k * blockDim.x;
        if (i < a.out.size()) values[k] = a.in[i * a.stride];
      }
      for (std::size_t k = 0; k < 4; ++k) {
        const std::size_t i = first + k * blockDim.x;
        if (i < a.out.size()) a.out[i] = values[k];
      }
    }
  };

  struct library {
    static constexpr auto name = "cublas";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      cuvette::require_success(cublasScopy_64(cuvette::cublas(stream), a.out.size(), a.in.data(),
                                              a.stride, a.out.data(), 1));
    }
#endif
  };

  using variants = cuvette::variants<optimized, library>;
};
