// Solves Kepler's equation E - e sin E = M for n orbits, by Newton's method in double precision.

#include <cuvette/experiment.cuh>

struct kepler : cuvette::experiment<kepler> {
  static constexpr auto description = "The eccentric anomalies of n orbits";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 22, .cpu = 1 << 12};

  struct args {
    cuvette::span<const double> mean;
    cuvette::span<const double> eccentricity;
    cuvette::span<double> anomaly;

    __host__ __device__ void solve(std::size_t i) const {
      const double e = eccentricity[i];
      double angle = mean[i] + 0.85 * e;
      for (int tries = 0; tries < 20; ++tries) {
        const double step = (angle - e * sin(angle) - mean[i]) / (1 - e * cos(angle));
        angle -= step;
        if (fabs(step) < 1e-12) break;
      }
      anomaly[i] = angle;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<double>("mean", n, cuvette::uniform{0, 3.14}),
            memory.input<double>("eccentricity", n, cuvette::uniform{0, 0.9}),
            memory.output<double>("anomaly", n)};
  }

  static cuvette::tolerance tolerance() { return {.absolute = 1e-11}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.anomaly.size(); ++i) a.solve(i);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.anomaly.size()) a.solve(cuvette::thread_index());
  }
};
