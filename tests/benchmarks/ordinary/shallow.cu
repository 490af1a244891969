// One Lax-Friedrichs step of the shallow-water equations on a periodic grid.

#include <cuvette/experiment.cuh>

struct shallow : cuvette::experiment<shallow> {
  static constexpr auto description = "Advances a sheet of water by one step";

  struct params {
    cuvette::size_axis width{.gpu = 4000, .cpu = 50};
    cuvette::size_axis height{.gpu = 3000, .cpu = 30};
  };

  struct args {
    cuvette::span<const float> depth;
    cuvette::span<const float> flow;  ///< a plane of eastward momentum, then one of northward
    cuvette::span<float> next_depth;
    cuvette::span<float> next_flow;
    int width;
    int height;

    /// Adds what the neighbour at (x, y), which lies in the direction (nx, ny), contributes.
    __host__ __device__ void gather(float (&sum)[3], int x, int y, float nx, float ny) const {
      constexpr float courant = 0.025F;
      const int cell = y * width + x;
      const float h = depth[cell];
      const float hu = flow[cell];
      const float hv = flow[width * height + cell];
      const float kept = 0.25F - courant * (nx * hu + ny * hv) / h;
      const float pressure = courant * 0.5F * 9.81F * h * h;
      sum[0] += kept * h;
      sum[1] += kept * hu - nx * pressure;
      sum[2] += kept * hv - ny * pressure;
    }

    __host__ __device__ void advance(int x, int y) const {
      float sum[3] = {};
      gather(sum, (x + 1) % width, y, 1, 0);
      gather(sum, (x + width - 1) % width, y, -1, 0);
      gather(sum, x, (y + 1) % height, 0, 1);
      gather(sum, x, (y + height - 1) % height, 0, -1);
      const int cell = y * width + x;
      next_depth[cell] = sum[0];
      next_flow[cell] = sum[1];
      next_flow[width * height + cell] = sum[2];
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t cells = p.width * p.height;
    return {memory.input<float>("depth", cells, cuvette::uniform{1, 2}),
            memory.input<float>("flow", 2 * cells, cuvette::uniform{-1, 1}),
            memory.output<float>("next_depth", cells),
            memory.output<float>("next_flow", 2 * cells),
            static_cast<int>(p.width),
            static_cast<int>(p.height)};
  }

  static cuvette::tolerance tolerance() { return {.absolute = 1e-5}; }

  static void reference(args a) {
    for (int y = 0; y < a.height; ++y)
      for (int x = 0; x < a.width; ++x) a.advance(x, y);
  }

  static dim3 blocksize() { return {32, 8}; }
  static dim3 gridsize(const args& a, dim3) {
    return dim3((a.width + 31) / 32, (a.height + 7) / 8);
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < a.width && y < a.height) a.advance(x, y);
  }
};
