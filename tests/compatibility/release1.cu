// Uses the whole interface of release 0.1 for experiments. Never edit it to make a test pass.

#include <cuvette/experiment.cuh>

struct release1 : cuvette::experiment<release1> {
  static constexpr auto name = "release_1";
  static constexpr auto description = "Scales an array, and counts its elements";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 5000, .cpu = 1000};

  enum class sign : std::uint8_t { plus, minus };
  struct params {
    std::size_t n = 1000;
    float factor = 2;
    sign way = sign::plus;
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<const int> offset;
    cuvette::span<float> out;
    cuvette::span<float> both;
    cuvette::span<unsigned> count;
    cuvette::span<float> spare;
    float factor;

    __device__ void finish(std::size_t i, float value) const {
      out[i] = value * factor + static_cast<float>(offset[i]);
      both[i] += 1;
      atomicAdd(count.data(), 1U);
    }
  };

  template <int Block>
  struct staged {
    static constexpr int items_per_thread = 1;
    static constexpr cuvette::launch_bounds launch_bounds{.max_threads = Block, .min_blocks = 1};
    static int blocksize() { return Block; }
    static std::size_t shared_bytes(const args&, dim3 block) { return block.x * sizeof(float); }
    static bool feasible(params, dim3 block) { return block.x <= 128; }
    __device__ static void kernel(args a) {
      extern __shared__ float tile[];
      const std::size_t i = cuvette::thread_index();
      if (i < a.in.size()) tile[threadIdx.x] = a.in[i];
      __syncthreads();
      if (i < a.in.size()) a.finish(i, tile[threadIdx.x]);
    }
  };

  struct two_steps {
    static constexpr auto name = "in two steps";
    static void prepare(args) {}
    static void run(args a, cuvette::stream_view stream);
  };

  struct vendor : two_steps {
    static constexpr auto name = "vendor";
    static constexpr bool gpu_only = true;
  };

  using variants = cuvette::variants<cuvette::family<staged, cuvette::constants<"block", 32, 64>>,
                                     two_steps, vendor>;

  static args arguments(cuvette::workspace& memory, params p) {
    return {
        memory.input<float>("in", p.n, cuvette::uniform{1, 2}),
        memory.input<int>("offset", p.n, [](std::size_t i) { return i % 3; }),
        memory.output<float>("out", p.n, cuvette::tolerance{.relative = 1e-5, .absolute = 1e-6}),
        memory.inout<float>("both", p.n),
        memory.accumulator<unsigned>("count", 1, 5),
        memory.scratch<float>("spare", p.n),
        p.way == sign::plus ? p.factor : -p.factor};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.in.size(); ++i) {
      a.out[i] = a.in[i] * a.factor + static_cast<float>(a.offset[i]);
      a.both[i] += 1;
    }
    a.count[0] += a.in.size();
  }

  void setup(const args&) {}
  void teardown() {}
  int repetitions() { return 6; }
  static dim3 gridsize(const args& a, dim3 block) {
    return cuvette::ceil_div(a.in.size(), block.x);
  }
  static bool feasible(params p) { return p.factor != 0; }
  static bool check(args a) { return a.count[0] == a.in.size() + 5; }
  static cuvette::tolerance tolerance() { return {.relative = 1e-4, .absolute = 1e-6}; }
  static double flops(const args& a) { return 3.0 * static_cast<double>(a.in.size()); }
  static double bytes_moved(const args& a) { return 20.0 * static_cast<double>(a.in.size()); }
};

template <>
__global__ void f<release1>(release1::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.in.size()) a.finish(i, a.in[i]);
}

__global__ void from_spare(release1::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.in.size()) a.finish(i, a.spare[i]);
}

void release1::two_steps::run(args a, cuvette::stream_view stream) {
  cuvette::copy_async(a.in, a.spare, stream);
  cuvette::launch(from_spare, {.grid = cuvette::ceil_div(a.in.size(), 64), .block = 64}, stream, a);
}
