// How fast blocks start: a grid of n blocks that do nothing.

#include <cuvette/experiment.cuh>

struct dispatch : cuvette::experiment<dispatch> {
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 18, .cpu = 16};

  struct args {
    std::size_t blocks;
  };

  static args arguments(cuvette::workspace&, std::size_t n) { return {n}; }
  static std::size_t gridsize(const args& a) { return a.blocks; }
  __device__ static void kernel(args) {}
};
