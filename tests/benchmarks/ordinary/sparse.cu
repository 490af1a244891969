// A sparse matrix in compressed rows times a vector, in double precision. A row has 12 to 42
// entries, within 2000 columns of the diagonal.

#include <cuvette/experiment.cuh>

struct sparse : cuvette::experiment<sparse> {
  static constexpr auto description = "A sparse matrix of n rows times a vector";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 500000, .cpu = 1000};

  struct args {
    cuvette::span<const int> starts;
    cuvette::span<const int> columns;
    cuvette::span<const double> values;
    cuvette::span<const double> x;
    cuvette::span<double> y;

    __host__ __device__ double product(std::size_t row, int lane, int lanes) const {
      double sum = 0;
      for (int k = starts[row] + lane; k < starts[row + 1]; k += lanes)
        sum += values[k] * x[columns[k]];
      return sum;
    }
  };

  static std::size_t scrambled(std::size_t i) {
    const std::uint64_t bits = i * 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 32;
  }

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto start = [](std::size_t row) {
      return static_cast<int>(27 * row + scrambled(row) % 16);
    };
    const auto column = [n](std::size_t k) {
      return static_cast<int>((k / 27 + 2000 * (n - 1) + scrambled(k) % 4000) % n);
    };
    const auto entries = static_cast<std::size_t>(start(n));
    const cuvette::uniform range{-1, 1};
    return {memory.input<int>("starts", n + 1, start),
            memory.input<int>("columns", entries, column),
            memory.input<double>("values", entries, range), memory.input<double>("x", n, range),
            memory.output<double>("y", n)};
  }

  static double flops(const args& a) { return 2.0 * static_cast<double>(a.values.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-10}; }

  static void reference(args a) {
    for (std::size_t row = 0; row < a.y.size(); ++row) a.y[row] = a.product(row, 0, 1);
  }

  __device__ static void kernel(args a) {
    const std::size_t row = cuvette::thread_index();
    if (row < a.y.size()) a.y[row] = a.product(row, 0, 1);
  }

  // Eight lanes share a row.
  struct grouped {
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) { return dim3(cuvette::ceil_div(a.y.size(), 16)); }

    __device__ static void kernel(args a) {
      const std::size_t row = cuvette::thread_index() / 8;
      const int lane = threadIdx.x % 8;
      double sum = row < a.y.size() ? a.product(row, lane, 8) : 0;
      for (int step = 4; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
      if (lane == 0 && row < a.y.size()) a.y[row] = sum;
    }
  };

  using variants = cuvette::variants<grouped>;
};
