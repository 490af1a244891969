#include <cuvette/experiment.cuh>

struct ramp : cuvette::experiment<ramp> {
  static constexpr auto description = "Writes each element's index, and reads nothing";

  struct args {
    cuvette::span<std::uint64_t> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.output<std::uint64_t>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = i;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = i;
  }
};
