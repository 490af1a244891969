// RMSNorm divides each row by its root mean square, and weighs its columns. The arithmetic is
// slight, so what counts is how the row is read: in whole lines, and only once.

#include <cuvette/experiment.cuh>

#include "rows.cuh"

struct squares {
  float sum;

  __device__ static squares none() { return {0}; }

  __device__ squares over_lanes(unsigned lanes) const {
    return {across_lanes(sum, lanes, [](float a, float b) { return a + b; })};
  }
};

struct rmsnorm : cuvette::experiment<rmsnorm> {
  static constexpr auto description = "RMS normalization of each row of a matrix";
  static constexpr float epsilon = 1e-5F;

  struct params {
    cuvette::size_axis rows{.gpu = 16384, .cpu = 19};
    cuvette::size_axis cols{.gpu = 4096, .cpu = 1030};
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<const float> weights;
    cuvette::span<float> out;
    std::size_t rows;
    int cols;
  };

  static bool feasible(params p) { return p.cols <= 1 << 30; }

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("in", p.rows * p.cols), memory.input<float>("weights", p.cols),
            memory.output<float>("out", p.rows * p.cols), p.rows, static_cast<int>(p.cols)};
  }

  static void reference(args a) {
    for (std::size_t first = 0; first < a.in.size(); first += a.cols) {
      double sum = 0;
      for (const double value : a.in.subspan(first, a.cols)) sum += value * value;
      const double scale = 1 / std::sqrt(sum / a.cols + epsilon);
      for (int i = 0; i < a.cols; ++i)
        a.out[first + i] = static_cast<float>(a.in[first + i] * scale * a.weights[i]);
    }
  }

  __device__ static float scale_of(float sum, int cols) {
    return rsqrtf(__fdividef(sum, static_cast<float>(cols)) + epsilon);
  }

  // A thread for each row. Its neighbours are a whole row away, so no access is coalesced.
  static cuvette::extent gridsize(const args& a, dim3 block) {
    return cuvette::ceil_div(a.rows, block.x);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() >= a.rows) return;
    const std::size_t first = cuvette::thread_index() * a.cols;
    double sum = 0;  // in a float, a long row's later terms would be rounded away
    for (int i = 0; i < a.cols; ++i) sum += a.in[first + i] * a.in[first + i];
    const float scale = scale_of(static_cast<float>(sum), a.cols);
    for (int i = 0; i < a.cols; ++i) a.out[first + i] = a.in[first + i] * scale * a.weights[i];
  }

  // A block for each row reads whole lines. Its second pass is cheap while the rows fit in cache.
  struct coalesced {
    static int blocksize() { return 256; }
    static cuvette::extent gridsize(const args& a) { return a.rows; }

    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * a.cols;
      const std::size_t cols = a.weights.size();
      squares own = squares::none();
      for (std::size_t i = threadIdx.x; i < cols; i += 256)
        own.sum += a.in[first + i] * a.in[first + i];
      const float scale = scale_of(over_team(own).sum, a.cols);
      for (std::size_t i = threadIdx.x; i < cols; i += 256)
        a.out[first + i] = a.in[first + i] * scale * a.weights[i];
    }
  };

  // One pass, with the row in registers.
  struct optimized {
    static void run(args a, cuvette::stream_view stream);
  };

  struct runtime_copy {
    static constexpr auto name = "memcpy";
    static constexpr bool timing_only = true;
    static void run(args a, cuvette::stream_view stream) {
      cuvette::copy_async(a.in, a.out, stream);
    }
  };

  using variants = cuvette::variants<coalesced, optimized, runtime_copy>;
};

template <class Row>
__global__ void __launch_bounds__(1024) rmsnorm_in_registers(rmsnorm::args a, unsigned rows_ahead) {
  Row row(a.in, a.cols, rows_ahead, 0);
  squares own = squares::none();
  row.read([&](const auto& values) {
    for (const float value : values) own.sum += value * value;
  });
  const auto scale = [&] { return rmsnorm::scale_of(over_team(own).sum, a.cols); };
  row.write(a.out, [](float value) { return value; }, scale, a.weights.data());
}

void rmsnorm::optimized::run(args a, cuvette::stream_view stream) {
  launch_teams([]<class Row>(std::type_identity<Row>) { return rmsnorm_in_registers<Row>; }, a,
               stream);
}
