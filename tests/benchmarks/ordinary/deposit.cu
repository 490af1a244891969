// Cloud-in-cell deposition: spreads n particles' charges over a periodic grid of 256 by 256 nodes.

#include <cuvette/experiment.cuh>

struct deposit : cuvette::experiment<deposit> {
  static constexpr auto description = "Deposits n particles on a grid";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 2000000, .cpu = 1000};

  struct args {
    cuvette::span<const float> places;
    cuvette::span<float> grid;

    template <class Add>
    __host__ __device__ void spread(std::size_t i, Add add) const {
      const float x = places[2 * i];
      const float y = places[2 * i + 1];
      const float u = x - floorf(x);
      const float v = y - floorf(y);
      for (int k = 0; k < 4; ++k) {
        const int node =
            ((static_cast<int>(y) + k / 2) & 255) * 256 + ((static_cast<int>(x) + k % 2) & 255);
        add(&grid[node], (k % 2 == 0 ? 1 - u : u) * (k < 2 ? 1 - v : v));
      }
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("places", 2 * n, cuvette::uniform{0, 256}),
            memory.accumulator<float>("grid", 65536, 0.0F)};
  }

  static cuvette::tolerance tolerance() { return {.relative = 1e-3, .absolute = 1e-3}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.places.size() / 2; ++i)
      a.spread(i, [](float* to, float q) { *to += q; });
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.places.size() / 2) a.spread(i, [](float* to, float q) { atomicAdd(to, q); });
  }
};
