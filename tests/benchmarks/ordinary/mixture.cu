// The log-likelihood of n points under a mixture of 64 Gaussians with diagonal covariances.

#include <cuvette/experiment.cuh>

struct mixture : cuvette::experiment<mixture> {
  static constexpr auto description = "Scores n points under a Gaussian mixture";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 600000, .cpu = 600};
  static constexpr int features = 16;
  static constexpr int components = 64;
  static constexpr int terms = features * components;

  struct args {
    cuvette::span<const float> points;
    cuvette::span<const float> mean;
    cuvette::span<const float> deviation;
    cuvette::span<const float> log_weight;  ///< with the normalizing constant
    cuvette::span<float> score;

    __host__ __device__ void evaluate(std::size_t i) const {
      float top = -1e30F;
      float sum = 0;
      for (int c = 0; c < components; ++c) {
        float distance = 0;
        for (int k = 0; k < features; ++k) {
          const float z =
              (points[i * features + k] - mean[c * features + k]) / deviation[c * features + k];
          distance += z * z;
        }
        const float density = log_weight[c] - 0.5F * distance;
        if (density > top) {
          sum = sum * expf(top - density) + 1;
          top = density;
        } else {
          sum += expf(density - top);
        }
      }
      score[i] = top + logf(sum);
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("points", n * features, cuvette::uniform{-1, 1}),
            memory.input<float>("mean", terms, cuvette::uniform{-1, 1}),
            memory.input<float>("deviation", terms, cuvette::uniform{0.5, 1.5}),
            memory.input<float>("log_weight", components, cuvette::uniform{-6, -3}),
            memory.output<float>("score", n)};
  }

  static double flops(const args& a) { return 4.0 * terms * static_cast<double>(a.score.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-3}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.score.size(); ++i) a.evaluate(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.score.size()) a.evaluate(i);
  }

  // The block shares the Gaussians as slopes and offsets, and a thread scores two points at once.
  struct paired {
    static constexpr int items_per_thread = 2;

    __device__ static void kernel(args a) {
      __shared__ float2 lines[terms];
      for (unsigned k = threadIdx.x; k < terms; k += blockDim.x) {
        const float slope = 1 / a.deviation[k];
        lines[k] = {slope, -slope * a.mean[k]};
      }
      __syncthreads();

      const std::size_t first = 2 * cuvette::thread_index();
      float4 x[2][features / 4] = {};
      for (int p = 0; p < 2; ++p) {
        if (first + p >= a.score.size()) continue;
        for (int k = 0; k < features / 4; ++k)
          x[p][k] = a.points.as<float4>()[(first + p) * (features / 4) + k];
      }
      float top[2] = {-1e30F, -1e30F};
      float sum[2] = {};
      for (int c = 0; c < components; ++c) {
#pragma unroll
        for (int p = 0; p < 2; ++p) {
          float distance = 0;
#pragma unroll
          for (int k = 0; k < features / 4; ++k) {
            const float four[4] = {x[p][k].x, x[p][k].y, x[p][k].z, x[p][k].w};
            for (int j = 0; j < 4; ++j) {
              const float2 line = lines[c * features + 4 * k + j];
              const float z = line.x * four[j] + line.y;
              distance += z * z;
            }
          }
          const float density = a.log_weight[c] - 0.5F * distance;
          const float higher = fmaxf(top[p], density);
          sum[p] = sum[p] * __expf(top[p] - higher) + __expf(density - higher);
          top[p] = higher;
        }
      }
      for (int p = 0; p < 2; ++p) {
        if (first + p < a.score.size()) a.score[first + p] = top[p] + __logf(sum[p]);
      }
    }
  };

  using variants = cuvette::variants<paired>;
};
