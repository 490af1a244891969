// The distance from each of n points to the nearest of 1024 line segments in the plane.

#include <cuvette/experiment.cuh>

struct clearance : cuvette::experiment<clearance> {
  static constexpr auto description = "Distances from n points to a set of segments";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 300000, .cpu = 64};
  static constexpr int count = 1024;

  struct args {
    cuvette::span<const float> points;
    cuvette::span<const float> segments;
    cuvette::span<float> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("points", 2 * n, cuvette::uniform{-1, 1}),
            memory.input<float>("segments", std::size_t{4} * count, cuvette::uniform{-1, 1}),
            memory.output<float>("out", n)};
  }

  static double flops(const args& a) { return 15.0 * count * static_cast<double>(a.out.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-4}; }

  /// A segment is its start and its direction.
  __host__ __device__ static float nearest(args a, std::size_t i) {
    float best = 1e30F;
    for (std::size_t k = 0; k < count; ++k) {
      const float* const s = &a.segments[4 * k];
      const float x = a.points[2 * i] - s[0];
      const float y = a.points[2 * i + 1] - s[1];
      const float t =
          fminf(fmaxf((x * s[2] + y * s[3]) / (s[2] * s[2] + s[3] * s[3] + 1e-12F), 0), 1);
      const float dx = x - t * s[2];
      const float dy = y - t * s[3];
      best = fminf(best, sqrtf(dx * dx + dy * dy));
    }
    return best;
  }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.out.size(); i += 1 + a.out.size() / 500) {
      if (!(fabsf(a.out[i] - nearest(a, i)) < 1e-4F)) return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = nearest(a, i);
  }

  // A block divides once for each segment, and a thread takes one root.
  struct staged {
    __device__ static void kernel(args a) {
      __shared__ float4 segments[count];
      __shared__ float inverse[count];
      for (unsigned k = threadIdx.x; k < count; k += blockDim.x) {
        const float4 s = a.segments.as<float4>()[k];
        segments[k] = s;
        inverse[k] = 1 / (s.z * s.z + s.w * s.w + 1e-12F);
      }
      __syncthreads();
      const std::size_t i = cuvette::thread_index();
      if (i >= a.out.size()) return;
      const float2 p = a.points.as<float2>()[i];
      float best = 1e30F;
#pragma unroll 8
      for (int k = 0; k < count; ++k) {
        const float4 s = segments[k];
        const float x = p.x - s.x;
        const float y = p.y - s.y;
        const float t = fminf(fmaxf((x * s.z + y * s.w) * inverse[k], 0), 1);
        const float dx = x - t * s.z;
        const float dy = y - t * s.w;
        best = fminf(best, dx * dx + dy * dy);
      }
      a.out[i] = sqrtf(best);
    }
  };

  using variants = cuvette::variants<staged>;
};
