// Max pooling as in ResNet's stem: windows of 3x3 at a stride of 2, over planes of 112x112.

#include <cuvette/experiment.cuh>

struct pooling : cuvette::experiment<pooling> {
  static constexpr auto description = "3x3 max pooling at a stride of 2";

  struct params {
    cuvette::size_axis planes{.gpu = 256, .cpu = 3};
    cuvette::size_axis side{.gpu = 112, .cpu = 30};
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;
    int side;
    int pooled;  ///< the output's side

    __host__ __device__ void update(int i) const {
      const int plane = i / pooled / pooled;
      float most = -INFINITY;
      for (int k = 0; k < 9; ++k) {
        const int x = i % pooled * 2 + k % 3 - 1;
        const int y = i / pooled % pooled * 2 + k / 3 - 1;
        if (x < 0 || x >= side || y < 0 || y >= side) continue;
        most = fmaxf(most, in[(plane * side + y) * side + x]);
      }
      out[i] = most;
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t pooled = (p.side + 1) / 2;
    return {memory.input<float>("in", p.planes * p.side * p.side),
            memory.output<float>("out", p.planes * pooled * pooled), static_cast<int>(p.side),
            static_cast<int>(pooled)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.update(i);
  }

  static dim3 gridsize(const args& a, dim3 block) {
    return cuvette::ceil_div(a.out.size(), block.x);
  }

  __device__ static void kernel(args a) {
    if (cuvette::thread_index() < a.out.size()) a.update(cuvette::thread_index());
  }
};
