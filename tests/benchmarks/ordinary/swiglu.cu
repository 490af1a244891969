// The SwiGLU activation of a transformer's feed-forward layer, in bfloat16, a block to a token.

#include <cuvette/experiment.cuh>

#include <cuda_bf16.h>

struct swiglu : cuvette::experiment<swiglu> {
  static constexpr auto description = "Gates the hidden features of a batch of tokens";

  struct params {
    cuvette::size_axis tokens{.gpu = 256, .cpu = 5};
    cuvette::size_axis hidden{.gpu = 5632, .cpu = 1500};
  };

  struct args {
    cuvette::span<const __nv_bfloat16>
        projected;  ///< for each token, its gates and then its values
    cuvette::span<__nv_bfloat16> out;
    std::size_t hidden;

    __host__ __device__ void activate(std::size_t token, std::size_t k) const {
      const float gate = __bfloat162float(projected[2 * token * hidden + k]);
      const float value = __bfloat162float(projected[(2 * token + 1) * hidden + k]);
      out[token * hidden + k] = __float2bfloat16(value * gate / (1 + expf(-gate)));
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {
        memory.input<__nv_bfloat16>("projected", 2 * p.tokens * p.hidden, cuvette::uniform{-4, 4}),
        memory.output<__nv_bfloat16>("out", p.tokens * p.hidden), p.hidden};
  }

  static cuvette::tolerance tolerance() { return {.relative = 0.016, .absolute = 1e-6}; }

  static void reference(args a) {
    for (std::size_t token = 0; token < a.out.size() / a.hidden; ++token)
      for (std::size_t k = 0; k < a.hidden; ++k) a.activate(token, k);
  }

  static int blocksize() { return 1024; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / a.hidden); }

  __device__ static void kernel(args a) {
    for (std::size_t k = threadIdx.x; k < a.hidden; k += blockDim.x) a.activate(blockIdx.x, k);
  }
};
