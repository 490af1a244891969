// The chemistry of a flame solver: burns each of n cells' fuel at an Arrhenius rate, in substeps.

#include <cuvette/experiment.cuh>

struct ignition : cuvette::experiment<ignition> {
  static constexpr auto description = "Integrates a one-step reaction in n cells";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1000000, .cpu = 600};
  static constexpr int substeps = 50;

  struct args {
    cuvette::span<double> temperature;
    cuvette::span<double> fuel;

    __host__ __device__ void burn(std::size_t i) const {
      double kelvin = temperature[i];
      double fraction = fuel[i];
      for (int step = 0; step < substeps; ++step) {
        const double rate = 20 * sqrt(kelvin) * exp(-15000 / kelvin);
        const double burnt = fraction * rate / (1 + rate);
        fraction -= burnt;
        kelvin += 25000 * burnt;
      }
      temperature[i] = kelvin;
      fuel[i] = fraction;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.inout<double>("temperature", n, cuvette::uniform{900, 1400}),
            memory.inout<double>("fuel", n, cuvette::uniform{0.02, 0.06})};
  }

  static cuvette::tolerance tolerance() { return {.relative = 1e-9, .absolute = 0}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.fuel.size(); ++i) a.burn(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.fuel.size()) a.burn(i);
  }
};
