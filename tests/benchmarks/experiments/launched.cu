// One copy, launched in the ways that a timer must agree on.

#include <cuvette/experiment.cuh>

__global__ void copy_part(cuvette::span<float> from, cuvette::span<float> to) {
  const std::size_t i = cuvette::thread_index();
  if (i < to.size()) to[i] = from[i];
}

struct launched : cuvette::experiment<launched> {
  struct args {
    cuvette::span<float> from;
    cuvette::span<float> to;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.scratch<float>("from", n), memory.scratch<float>("to", n)};
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.to.size()) a.to[i] = a.from[i];
  }

  static void launch(args a, std::size_t first, std::size_t count, cuvette::stream_view stream) {
    cuvette::launch(copy_part, {.grid = cuvette::ceil_div(count, 256), .block = 256}, stream,
                    cuvette::span(&a.from[first], count), cuvette::span(&a.to[first], count));
  }

  struct by_host {
    static void run(args a, cuvette::stream_view stream) { launch(a, 0, a.to.size(), stream); }
  };

  struct in_halves {
    static void run(args a, cuvette::stream_view stream) {
      const std::size_t half = a.to.size() / 2;
      launch(a, 0, half, stream);
      launch(a, half, a.to.size() - half, stream);
    }
  };

  struct on_two_streams {
    static void run(args a, cuvette::stream_view stream) {
      static const cuvette::stream side;
      const std::size_t half = a.to.size() / 2;
      launch(a, 0, half, stream);
      launch(a, half, a.to.size() - half, side);
    }
  };

  struct as_graph {
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static inline cudaGraphExec_t ready = nullptr;
    static void run(args, cuvette::stream_view stream) {
      cuvette::require_success(cudaGraphLaunch(ready, stream));
    }
#endif
  };

#if CUVETTE_GPU
  void setup(const args& a) {
    const cuvette::stream capturing;
    cudaGraph_t graph = nullptr;
    cuvette::require_success(
        cudaStreamBeginCapture(cuvette::stream_view(capturing), cudaStreamCaptureModeGlobal));
    by_host::run(a, capturing);
    cuvette::require_success(cudaStreamEndCapture(cuvette::stream_view(capturing), &graph));
    cuvette::require_success(cudaGraphInstantiate(&as_graph::ready, graph, 0));
    cuvette::require_success(cudaGraphDestroy(graph));
  }

  void teardown() { cuvette::require_success(cudaGraphExecDestroy(as_graph::ready)); }
#endif

  using variants = cuvette::variants<by_host, in_halves, on_two_streams, as_graph>;
};
