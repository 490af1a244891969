#include <cuvette/experiment.cuh>

struct heat2d : cuvette::experiment<heat2d> {
  static constexpr auto description = "5-point stencil in doubles, on rows of 4096";
  static constexpr std::size_t width = 4096;

  struct args {
    cuvette::span<const double> in;
    cuvette::span<double> out;

    __host__ __device__ void update(std::size_t i) const {
      const std::size_t at = i + width;
      out[i] = 0.6 * in[at] + 0.1 * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<double>("in", n + 2 * width), memory.output<double>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.update(i);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.out.size()) a.update(cuvette::thread_index());
  }
};
