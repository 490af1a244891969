// Linear blend skinning: moves each of n vertices by a weighted sum of four of 64 bones' matrices.

#include <cuvette/experiment.cuh>

struct skinning : cuvette::experiment<skinning> {
  static constexpr auto description = "Poses a mesh of n vertices";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 400000, .cpu = 500};

  struct args {
    cuvette::span<const float> rest;
    cuvette::span<const float> weights;
    cuvette::span<const unsigned> joints;
    cuvette::span<const float> bones;
    cuvette::span<float> posed;

    __host__ __device__ void pose(std::size_t i, const float* matrices) const {
      float sum[3] = {};
      for (int k = 0; k < 4; ++k) {
        const std::size_t bone = joints[i] >> (8 * k) & 63;
        for (std::size_t r = 0; r < 3; ++r) {
          const float* const m = matrices + 12 * bone + 4 * r;
          sum[r] += weights[4 * i + k] *
                    (m[0] * rest[3 * i] + m[1] * rest[3 * i + 1] + m[2] * rest[3 * i + 2] + m[3]);
        }
      }
      for (int r = 0; r < 3; ++r) posed[3 * i + r] = sum[r];
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("rest", 3 * n, cuvette::uniform{-1, 1}),
            memory.input<float>("weights", 4 * n, cuvette::uniform{0, 0.5}),
            memory.input<unsigned>("joints", n),
            memory.input<float>("bones", 768, cuvette::uniform{-1, 1}),
            memory.output<float>("posed", 3 * n)};
  }

  static double flops(const args& a) { return 96.0 * static_cast<double>(a.joints.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-4}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.joints.size(); ++i) a.pose(i, &a.bones[0]);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.joints.size()) a.pose(i, &a.bones[0]);
  }

  struct staged {
    __device__ static void kernel(args a) {
      __shared__ float bones[768];
      for (unsigned k = threadIdx.x; k < 768; k += blockDim.x) bones[k] = a.bones[k];
      __syncthreads();
      const std::size_t i = cuvette::thread_index();
      if (i < a.joints.size()) a.pose(i, bones);
    }
  };

  using variants = cuvette::variants<staged>;
};
