#include <cuvette/experiment.cuh>

struct row_maximum : cuvette::experiment<row_maximum> {
  static constexpr auto description = "The maximum of each row of 256 floats, by one warp";
  static constexpr int width = 256;
  static constexpr int items_per_thread = width / 32;

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const std::size_t rows = cuvette::ceil_div(n, width);
    return {memory.input<float>("in", rows * width), memory.output<float>("out", rows)};
  }

  static void reference(args a) {
    for (std::size_t row = 0; row < a.out.size(); ++row) {
      a.out[row] = -1;
      for (int k = 0; k < width; ++k) a.out[row] = fmaxf(a.out[row], a.in[row * width + k]);
    }
  }

  __device__ static void kernel(args a) {
    const std::size_t row = cuvette::thread_index() / 32;
    const unsigned lane = threadIdx.x % 32;
    if (row >= a.out.size()) return;
    float most = -1;
    for (unsigned k = 0; k < width; k += 32) most = fmaxf(most, a.in[row * width + k + lane]);
    for (int step = 16; step > 0; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, step));
    if (lane == 0) a.out[row] = most;
  }
};
