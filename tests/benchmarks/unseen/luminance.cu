#include <cuvette/experiment.cuh>

struct luminance : cuvette::experiment<luminance> {
  static constexpr auto description = "Three interleaved bytes of colour to a float";

  struct args {
    cuvette::span<const std::uint8_t> rgb;
    cuvette::span<float> grey;

    __host__ __device__ void update(std::size_t i) const {
      grey[i] = static_cast<float>(77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]);
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<std::uint8_t>("rgb", 3 * n), memory.output<float>("grey", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.grey.size(); ++i) a.update(i);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.grey.size()) a.update(cuvette::thread_index());
  }
};
