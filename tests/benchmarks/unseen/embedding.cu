#include <cuvette/experiment.cuh>

struct embedding : cuvette::experiment<embedding> {
  static constexpr auto description = "Gathers rows of 64 floats through a table of indices";
  static constexpr std::size_t width = 64;

  struct args {
    cuvette::span<const std::uint32_t> row;
    cuvette::span<const float> table;
    cuvette::span<float> out;

    __host__ __device__ void update(std::size_t i) const {
      out[i] = table[row[i / width] * width + i % width];
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const std::size_t rows = cuvette::ceil_div(n, width);
    const auto scrambled = [rows](std::size_t i) { return i * 2654435761U % rows; };
    return {memory.input<std::uint32_t>("row", rows, scrambled),
            memory.input<float>("table", rows * width), memory.output<float>("out", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.update(i);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.out.size()) a.update(cuvette::thread_index());
  }
};
