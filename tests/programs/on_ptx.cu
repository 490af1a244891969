// What an experiment's cases get from the ptx backend, beyond the findings of a plain program.
#include <cuvette/experiment.cuh>

extern "C" int cufftPlan1d(int* plan, int size, int type, int batch);

struct row_args {
  cuvette::span<const unsigned char> in;  // two rows for each of `out`
  cuvette::span<unsigned char> out;
  int width;
};

template <class Index>
__global__ void pick_rows(row_args a) {
  const Index row = blockIdx.x + blockIdx.y;
  const unsigned char* from = a.in.data() + row * (2 * a.width);
  a.out[std::size_t{blockIdx.x + blockIdx.y} * a.width + threadIdx.x] = from[threadIdx.x];
}

__device__ int any_seen;

struct on_ptx : cuvette::experiment<on_ptx> {
  using args = row_args;
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 26, .cpu = 300};

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const std::size_t size = cuvette::ceil_div(n, 64) * 64;
    return {memory.input<unsigned char>("in", 2 * size), memory.output<unsigned char>("out", size),
            64};
  }
  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[i + i / 64 * 64];
  }
  static int blocksize() { return 64; }
  static std::size_t gridsize(args a) { return a.out.size() / 64; }
  static cuvette::kernel_call call(args a) { return {pick_rows<std::int64_t>, a}; }

  __device__ static void pick(args a) {
    const std::size_t i = cuvette::thread_index();
    a.out[i] = a.in[i + i / 64 * 64];
  }

  struct narrow_index {
    static cuvette::kernel_call call(args a) { return {pick_rows<int>, a}; }
  };
  struct tall_grid {
    static void run(args a, cuvette::stream_view on) {
      pick_rows<std::int64_t><<<dim3(1, a.out.size() / 64), 64, 0, on>>>(a);
    }
  };
  struct closed_library {
    static void run(args /*a*/, cuvette::stream_view /*on*/) { cufftPlan1d(nullptr, 0, 0, 0); }
  };
  struct same_value {
    __device__ static void kernel(args a) {
      any_seen = 1;
      pick(a);
    }
  };
  struct accepted {
    __device__ static void kernel(args a) {
      any_seen = static_cast<int>(threadIdx.x);  // cuvette: allow race
      pick(a);
    }
  };
  struct two_faults {
    __device__ static void kernel(args a) {
      any_seen = a.out[cuvette::thread_index()] + static_cast<int>(threadIdx.x);
      pick(a);
    }
  };
  using variants =
      cuvette::variants<narrow_index, tall_grid, closed_library, same_value, accepted, two_faults>;
};
