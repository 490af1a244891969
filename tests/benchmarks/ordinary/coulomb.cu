// The electrostatic potential of point charges on a square lattice below them, by direct summation.

#include <cuvette/experiment.cuh>

struct coulomb : cuvette::experiment<coulomb> {
  static constexpr auto description = "The potential of point charges on a plane";

  struct params {
    cuvette::size_axis side{.gpu = 1024, .cpu = 40};
    cuvette::size_axis atoms{.gpu = 1000, .cpu = 50};
  };

  struct args {
    cuvette::span<const float> atoms;  ///< x, y, z and charge
    cuvette::span<float> potential;
    int side;
    int count;
    float spacing;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("atoms", 4 * p.atoms, cuvette::uniform{0.05, 1}),
            memory.output<float>("potential", p.side * p.side), static_cast<int>(p.side),
            static_cast<int>(p.atoms), 1 / static_cast<float>(p.side)};
  }

  static double flops(const args& a) { return 10.0 * a.side * a.side * a.count; }
  static double tolerance() { return 1e-4; }

  // The host takes a sample of the points, and the baseline answers for the rest.
  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (int i = 0; i < a.side * a.side; i += 1 + a.side * a.side / 1000) {
      const int row = i / a.side;
      double sum = 0;
      for (const float* atom = a.atoms.begin(); atom != a.atoms.end(); atom += 4) {
        sum += atom[3] /
               std::hypot(i % a.side * a.spacing - atom[0], row * a.spacing - atom[1], atom[2]);
      }
      if (!(std::fabs(a.potential[i] - sum) <= tolerance() * sum)) return false;
    }
    return true;
  }

  /// A thread's points lie in one row, and share their distances along y and z.
  template <int Points>
  __device__ static void sum_charges(const args& a) {
    const int x = blockIdx.x * 16 * Points + threadIdx.x;
    const int y = blockIdx.y * 16 + threadIdx.y;
    float sum[Points] = {};
    for (int j = 0; j < a.count; ++j) {
      const float4 atom = a.atoms.as<float4>()[j];
      const float dy = y * a.spacing - atom.y;
      const float across = dy * dy + atom.z * atom.z;
      for (int k = 0; k < Points; ++k) {
        const float dx = (x + 16 * k) * a.spacing - atom.x;
        sum[k] += atom.w * rsqrtf(dx * dx + across);
      }
    }
    for (int k = 0; k < Points; ++k) {
      if (x + 16 * k < a.side && y < a.side) a.potential[y * a.side + x + 16 * k] = sum[k];
    }
  }

  static dim3 blocksize() { return {16, 16}; }
  static dim3 gridsize(const args& a, dim3) {
    return dim3(cuvette::ceil_div(a.side, 16), cuvette::ceil_div(a.side, 16));
  }
  __device__ static void kernel(args a) { sum_charges<1>(a); }

  struct coarsened {
    static dim3 gridsize(const args& a, dim3) {
      return dim3(cuvette::ceil_div(a.side, 64), cuvette::ceil_div(a.side, 16));
    }
    __device__ static void kernel(args a) { sum_charges<4>(a); }
  };

  using variants = cuvette::variants<coarsened>;
};
