// The greatest common divisors of n pairs of integers, by Euclid's and by Stein's algorithm.

#include <cuvette/experiment.cuh>

struct divisors : cuvette::experiment<divisors> {
  static constexpr auto description = "Greatest common divisors of n pairs";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 2000000, .cpu = 1000};

  struct args {
    cuvette::span<const unsigned> x;
    cuvette::span<const unsigned> y;
    cuvette::span<unsigned> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<unsigned>("x", n, cuvette::uniform{1, 2e9}),
            memory.input<unsigned>("y", n, cuvette::uniform{1, 2e9}),
            memory.output<unsigned>("out", n)};
  }

  __host__ __device__ static unsigned euclid(unsigned x, unsigned y) {
    while (y != 0) {
      const unsigned rest = x % y;
      x = y;
      y = rest;
    }
    return x;
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = euclid(a.x[i], a.y[i]);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = euclid(a.x[i], a.y[i]);
  }

  struct binary {
    __device__ static void kernel(args a) {
      const std::size_t i = cuvette::thread_index();
      if (i >= a.out.size()) return;
      int x = static_cast<int>(a.x[i]);
      int y = static_cast<int>(a.y[i]);
      const int twos = __ffs(x | y) - 1;
      x >>= __ffs(x) - 1;
      while (y != 0) {
        y >>= __ffs(y) - 1;
        const int low = min(x, y);
        y = max(x, y) - low;
        x = low;
      }
      // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): neither number is 0
      a.out[i] = x << twos;
    }
  };

  using variants = cuvette::variants<binary>;
};
