// Reads an array whose lines may just have been marked to persist in L2, which a plain flush
// spares.

#include <cuvette/experiment.cuh>

#include <stdexcept>

struct persisting : cuvette::experiment<persisting> {
  static constexpr bool gpu_only = true;

  struct params {
    std::size_t n = std::size_t{1} << 20;
    bool marked = false;
  };

  struct args {
    cuvette::span<const float4> in;
    cuvette::span<float> never;
    bool marked;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float4>("in", p.n), memory.scratch<float>("never", 1), p.marked};
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.in.size() && a.in[i].x + a.in[i].y + a.in[i].z + a.in[i].w == 9) a.never[0] = 1;
  }

  // It takes turns with the baseline, so that `prepare` runs between the samples.
  struct marking {
#if CUVETTE_GPU
    static void prepare(args a) {
      if (!a.marked) return;
      const cuvette::stream side;
      cudaStreamAttrValue policy{};
      policy.accessPolicyWindow = {const_cast<float4*>(a.in.data()), a.in.size_bytes(), 1,
                                   cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
      if (cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, a.in.size_bytes()) != cudaSuccess ||
          cudaStreamSetAttribute(side.view(), cudaStreamAttributeAccessPolicyWindow, &policy) !=
              cudaSuccess) {
        throw std::runtime_error("this GPU keeps no lines");
      }
      f<persisting><<<cuvette::ceil_div(a.in.size(), 256), 256, 0, side.view()>>>(a);
      side.synchronize();
    }
#endif
  };

  using variants = cuvette::variants<marking>;
};
