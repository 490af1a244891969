// A space to tune over: 12 kernels, each at any block size.

#include <cuvette/experiment.cuh>

struct search : cuvette::experiment<search> {
  struct args {
    cuvette::span<const float> x;
    cuvette::span<float> y;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("x", n), memory.output<float>("y", n)};
  }

  __host__ __device__ static float polynomial(float x) {
    float y = 1;
    for (int i = 0; i < 48; ++i) y = y * x * 0.5F + 1;
    return y;
  }

  // Horner's rule above converges to this, far within a float's precision.
  static void reference(args a) {
    for (std::size_t i = 0; i < a.y.size(); ++i) a.y[i] = 2 / (2 - a.x[i]);
  }

  template <int Items, int Blocked>
  struct chunked {
    static constexpr int items_per_thread = Items;

    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * blockDim.x * Items;
      for (unsigned k = 0; k < Items; ++k) {
        const std::size_t i =
            first + (Blocked != 0 ? threadIdx.x * Items + k : k * blockDim.x + threadIdx.x);
        if (i < a.y.size()) a.y[i] = polynomial(a.x[i]);
      }
    }
  };

  using variants =
      cuvette::variants<cuvette::family<chunked, cuvette::constants<"items", 2, 3, 4, 8, 16, 32>,
                                        cuvette::constants<"blocked", 0, 1>>>;

  __device__ static void kernel(args a) { chunked<1, 0>::kernel(a); }
};
