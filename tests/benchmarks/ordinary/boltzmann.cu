// A step of the D2Q9 lattice Boltzmann method on a periodic square: each cell pulls nine
// populations from its neighbours, and relaxes them towards equilibrium.

#include <cuvette/experiment.cuh>

struct boltzmann : cuvette::experiment<boltzmann> {
  static constexpr auto description = "A step of a lattice Boltzmann fluid in two dimensions";

  struct params {
    cuvette::size_axis side{.gpu = 2000, .cpu = 50};
  };

  struct args {
    cuvette::span<const float> before;  ///< a plane for each direction
    cuvette::span<float> after;
    int side;

    __host__ __device__ int wrapped(int i) const {
      if (i < 0) return side - 1;
      return i == side ? 0 : i;
    }

    __host__ __device__ void update(int x, int y) const {
      float population[9];
      float density = 0;
      float u = 0;
      float v = 0;
      for (int q = 0; q < 9; ++q) {
        const int dx = q % 3 - 1;
        const int dy = q / 3 - 1;
        population[q] = before[(q * side + wrapped(y - dy)) * side + wrapped(x - dx)];
        density += population[q];
        u += dx * population[q];
        v += dy * population[q];
      }
      u /= density;
      v /= density;
      for (int q = 0; q < 9; ++q) {
        const int dx = q % 3 - 1;
        const int dy = q / 3 - 1;
        const float weight = (dx == 0 ? 4.0F : 1.0F) * (dy == 0 ? 4.0F : 1.0F) / 36;
        const float along = 3 * (dx * u + dy * v);
        const float balance =
            weight * density * (1 + along + 0.5F * along * along - 1.5F * (u * u + v * v));
        after[(q * side + y) * side + x] = population[q] + 1.2F * (balance - population[q]);
      }
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const std::size_t size = 9 * p.side * p.side;
    return {memory.input<float>("before", size, cuvette::uniform{0.1, 0.12}),
            memory.output<float>("after", size), static_cast<int>(p.side)};
  }

  static double flops(const args& a) { return 100.0 * a.side * a.side; }
  static cuvette::tolerance tolerance() { return {.absolute = 1e-5}; }

  static void reference(args a) {
    for (int i = 0; i < a.side * a.side; ++i) a.update(i % a.side, i / a.side);
  }

  static dim3 gridsize(const args& a, dim3 block) {
    return dim3(cuvette::ceil_div(a.side, block.x), a.side);
  }

  __device__ static void kernel(args a) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < a.side) a.update(x, blockIdx.y);
  }
};
