// The assignment step of k-means: the nearest of 100 centres to each of n points of 16 coordinates.

#include <cuvette/experiment.cuh>

struct kmeans : cuvette::experiment<kmeans> {
  static constexpr auto description = "Labels n points with their nearest centres";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1000000, .cpu = 1000};
  static constexpr int dimensions = 16;
  static constexpr int centres = 100;

  struct args {
    cuvette::span<const float> points;  ///< one coordinate of all points, then the next
    cuvette::span<const float> centre;
    cuvette::span<int> label;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("points", dimensions * n),
            memory.input<float>("centre", dimensions * centres), memory.output<int>("label", n)};
  }

  static double flops(const args& a) { return 3.0 * centres * a.points.size(); }

  // Rounding may decide a near tie, so a sample of the labels is judged by its distances.
  static bool check(args a) {
    const std::size_t n = a.label.size();
    const auto distance = [&](std::size_t i, int c) {
      double sum = 0;
      for (int d = 0; d < dimensions; ++d) {
        sum += std::pow(a.points[d * n + i] - a.centre[c * dimensions + d], 2);
      }
      return sum;
    };
    for (std::size_t i = 0; i < n; i += 1 + n / 2000) {
      if (a.label[i] < 0 || a.label[i] >= centres) return false;
      const double chosen = distance(i, a.label[i]);
      for (int c = 0; c < centres; ++c) {
        if (distance(i, c) < 0.9999 * chosen) return false;
      }
    }
    return true;
  }

  __device__ static void kernel(args a) {
    __shared__ float centre[centres * dimensions];
    for (unsigned k = threadIdx.x; k < centres * dimensions; k += blockDim.x)
      centre[k] = a.centre[k];
    __syncthreads();
    const std::size_t i = cuvette::thread_index();
    if (i >= a.label.size()) return;
    float point[dimensions];
    for (int d = 0; d < dimensions; ++d) point[d] = a.points[d * a.label.size() + i];
    float least = INFINITY;
    int label = 0;
    for (int c = 0; c < centres; ++c) {
      float sum = 0;
      for (int d = 0; d < dimensions; ++d) {
        const float apart = point[d] - centre[c * dimensions + d];
        sum += apart * apart;
      }
      if (sum < least) {
        least = sum;
        label = c;
      }
    }
    a.label[i] = label;
  }
};
