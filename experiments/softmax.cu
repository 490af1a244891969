// A softmax needs a row's maximum, then a sum, and only then can write: three passes. Each step
// here saves memory traffic, until the row is read once and the kernel costs what a copy does.

#include <cuvette/experiment.cuh>

#include <cfloat>
#include <numbers>

#include "rows.cuh"

/// Gives zero for a subnormal result, which saves half the instructions of `__expf`.
__device__ inline float quick_exp(float x) {
#if CUVETTE_GPU
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * std::numbers::log2e_v<float>));
  return x;
#else
  return __expf(x);
#endif
}

/// The sum of exp(x - top) over some values x, of which `top` is the largest. Two of these can be
/// merged, so one pass finds both the maximum and the sum.
struct exponentials {
  float top;
  float sum;

  // With minus infinity, a masked value would give exp(NaN).
  __device__ static exponentials none() { return {-FLT_MAX, 0}; }

  template <int Count>
  __device__ void add(const float (&values)[Count]) {
    const float before = top;
    for (const float value : values) top = fmaxf(top, value);
    sum *= quick_exp(before - top);
    for (const float value : values) sum += quick_exp(value - top);
  }

  __device__ exponentials over_lanes(unsigned lanes) const {
    exponentials all = *this;
    all.top = across_lanes(top, lanes, [](float a, float b) { return fmaxf(a, b); });
    all.sum =
        across_lanes(sum * quick_exp(top - all.top), lanes, [](float a, float b) { return a + b; });
    return all;
  }
};

struct softmax : cuvette::experiment<softmax> {
  static constexpr auto description = "Softmax of each row of a matrix";

  struct params {
    cuvette::size_axis rows{.gpu = 16384, .cpu = 19};
    cuvette::size_axis cols{.gpu = 4096, .cpu = 1030};
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    std::size_t rows;
    int cols;
  };

  static bool feasible(params p) { return p.cols <= 1 << 30; }

  // At these scores exp overflows, unless the maximum is taken off first.
  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("in", p.rows * p.cols, cuvette::uniform{86, 92}),
            memory.output<float>("out", p.rows * p.cols), p.rows, static_cast<int>(p.cols)};
  }

  static void reference(args a) {
    for (std::size_t first = 0; first < a.in.size(); first += a.cols) {
      const cuvette::span<const float> in = a.in.subspan(first, a.cols);
      const cuvette::span<float> out = a.out.subspan(first, a.cols);
      const float top = *std::max_element(in.begin(), in.end());
      double sum = 0;
      for (int i = 0; i < a.cols; ++i) sum += out[i] = std::exp(in[i] - top);
      for (float& value : out) value = static_cast<float>(value / sum);
    }
  }

  // A thread for each row. Its neighbours are a whole row away, so no access is coalesced.
  static cuvette::extent gridsize(const args& a, dim3 block) {
    return cuvette::ceil_div(a.rows, block.x);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() >= a.rows) return;
    const std::size_t first = cuvette::thread_index() * a.cols;
    float top = -FLT_MAX;
    for (int i = 0; i < a.cols; ++i) top = fmaxf(top, a.in[first + i]);
    float sum = 0;
    for (int i = 0; i < a.cols; ++i) sum += __expf(a.in[first + i] - top);
    for (int i = 0; i < a.cols; ++i) a.out[first + i] = __expf(a.in[first + i] - top) / sum;
  }

  // A warp for each row reads whole lines, but still three times.
  struct coalesced {
    static dim3 blocksize() { return {32, 4}; }
    static cuvette::extent gridsize(const args& a) { return cuvette::ceil_div(a.rows, 4); }

    __device__ static void kernel(args a) {
      const std::size_t row = std::size_t{blockIdx.x} * 4 + threadIdx.y;
      if (row >= a.rows) return;
      const std::size_t first = row * a.cols + threadIdx.x;
      const std::size_t end = (row + 1) * a.cols;
      float top = -FLT_MAX;
      for (std::size_t i = first; i < end; i += 32) top = fmaxf(top, a.in[i]);
      top = across_lanes(top, 32, [](float x, float y) { return fmaxf(x, y); });
      float sum = 0;
      for (std::size_t i = first; i < end; i += 32) sum += __expf(a.in[i] - top);
      const float scale = 1 / across_lanes(sum, 32, [](float x, float y) { return x + y; });
      for (std::size_t i = first; i < end; i += 32) a.out[i] = __expf(a.in[i] - top) * scale;
    }
  };

  // Two passes. With a block for each, fewer rows are under way, so more stay in cache between
  // them.
  struct online {
    static int blocksize() { return 256; }
    static cuvette::extent gridsize(const args& a) { return a.rows; }

    __device__ static void kernel(args a) {
      const std::size_t first = std::size_t{blockIdx.x} * a.cols + threadIdx.x;
      const std::size_t end = (std::size_t{blockIdx.x} + 1) * a.cols;
      exponentials own = exponentials::none();
      for (std::size_t i = first; i < end; i += 256) own.add({a.in[i]});
      const exponentials all = over_team(own);
      const float scale = 1 / all.sum;
      for (std::size_t i = first; i < end; i += 256) a.out[i] = __expf(a.in[i] - all.top) * scale;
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

  using variants = cuvette::variants<coalesced, online, optimized, runtime_copy>;
};

template <class Row>
__global__ void __launch_bounds__(1024) softmax_in_registers(softmax::args a, unsigned rows_ahead) {
  Row row(a.in, a.cols, rows_ahead, -INFINITY);
  exponentials own = exponentials::none();
  row.read([&](const auto& values) { own.add(values); });
  // These are the terms of the thread's own sum, so the compiler computes each only once.
  const auto term = [&](float value) { return quick_exp(value - own.top); };
  row.write(a.out, term, [&] {
    const exponentials all = over_team(own);
    return __fdividef(quick_exp(own.top - all.top), all.sum);
  });
}

void softmax::optimized::run(args a, cuvette::stream_view stream) {
  launch_teams([]<class Row>(std::type_identity<Row>) { return softmax_in_registers<Row>; }, a,
               stream);
}
