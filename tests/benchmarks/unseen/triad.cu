#include <cuvette/experiment.cuh>

struct triad : cuvette::experiment<triad> {
  static constexpr auto description = "STREAM's triad in doubles, plain and in a grid-stride loop";

  struct args {
    cuvette::span<const double> b;
    cuvette::span<const double> c;
    cuvette::span<double> a;

    __host__ __device__ void update(std::size_t i) const { a[i] = b[i] + 3 * c[i]; }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<double>("b", n), memory.input<double>("c", n),
            memory.output<double>("a", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.a.size(); ++i) a.update(i);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.a.size()) a.update(cuvette::thread_index());
  }

  struct looping {
    static constexpr int items_per_thread = 16;
    __device__ static void kernel(args a) {
      const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
      for (std::size_t i = cuvette::thread_index(); i < a.a.size(); i += threads) a.update(i);
    }
  };

  using variants = cuvette::variants<looping>;
};
