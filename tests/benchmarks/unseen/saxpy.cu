#include <cuvette/experiment.cuh>

struct saxpy : cuvette::experiment<saxpy> {
  static constexpr auto description = "y += 2x in place, by one, two and eight floats a thread";

  struct args {
    cuvette::span<const float> x;
    cuvette::span<float> y;

    __host__ __device__ void update(std::size_t i) const {
      if (i < y.size()) y[i] += 2 * x[i];
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("x", n), memory.inout<float>("y", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.y.size(); ++i) a.update(i);
  }

  __device__ static void kernel(args a) { a.update(cuvette::thread_index()); }

  struct pairs {
    static constexpr int items_per_thread = 2;
    __device__ static void kernel(args a) {
      const std::size_t i = cuvette::thread_index();
      if (2 * i + 2 <= a.y.size()) {
        const float2 x = a.x.as<float2>()[i];
        const float2 y = a.y.as<float2>()[i];
        a.y.as<float2>()[i] = {y.x + 2 * x.x, y.y + 2 * x.y};
      } else {
        a.update(2 * i);
      }
    }
  };

  struct uncoalesced {
    static constexpr int items_per_thread = 8;
    __device__ static void kernel(args a) {
      for (int k = 0; k < 8; ++k) a.update(8 * cuvette::thread_index() + k);
    }
  };

  using variants = cuvette::variants<pairs, uncoalesced>;
};
