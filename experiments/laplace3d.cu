// A 7-point stencil on fields with ghost layers. The tuned kernel takes four cells of a row at
// once and marches along z, with the planes below and above in registers.

#include <cuvette/experiment.cuh>

struct laplace3d : cuvette::experiment<laplace3d> {
  static constexpr auto description = "7-point Laplacian of a nearly cubic field of n cells";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 27};

  struct args {
    cuvette::field_view<const float> in;
    cuvette::field_view<float> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto side = static_cast<std::size_t>(std::cbrt(static_cast<double>(n) + 0.5));
    const cuvette::extent size{n / (side * side), side, side};
    const cuvette::field_layout with_ghosts({.size = size, .components = 1, .ghost_layers = 1});
    return {memory.input<float>("in", with_ghosts),
            memory.output<float>("out", cuvette::field_layout({.size = size}))};
  }

  static std::int64_t flops(const args& a) { return 7 * a.out.size().count(); }

  __host__ __device__ static void update(const args& a, std::int64_t x, std::int64_t y,
                                         std::int64_t z) {
    a.out(x, y, z) = a.in(x - 1, y, z) + a.in(x + 1, y, z) + a.in(x, y - 1, z) + a.in(x, y + 1, z) +
                     a.in(x, y, z - 1) + a.in(x, y, z + 1) - 6 * a.in(x, y, z);
  }

  static void reference(args a) {
    const cuvette::extent size = a.out.size();
    for (std::int64_t z = 0; z < size.z; ++z) {
      for (std::int64_t y = 0; y < size.y; ++y) {
        for (std::int64_t x = 0; x < size.x; ++x) update(a, x, y, z);
      }
    }
  }

  static cuvette::extent gridsize(const args& a, dim3 block) {
    return cuvette::grid_covering(a.out.size(), block);
  }

  __device__ static void kernel(args a) {
    const cuvette::cell at = cuvette::thread_cell();
    if (at.x < a.out.size().x) update(a, at.x, at.y, at.z);
  }

  __device__ static void store(float* out, float4 four, std::int64_t room) {
    if (room >= 4) {
      *reinterpret_cast<float4*>(out) = four;
    } else {
      out[0] = four.x;
      if (room > 1) out[1] = four.y;
      if (room > 2) out[2] = four.z;
    }
  }

  template <int Depth, int Rows>
  struct marching {
    static dim3 blocksize() { return {32, Rows}; }
    static cuvette::extent gridsize(const args& a) {
      return cuvette::grid_covering(a.out.size(), {4 * 32, Rows, Depth});
    }

    __device__ static void kernel(args a) {
      const cuvette::extent size = a.out.size();
      const cuvette::cell at = cuvette::thread_cell();
      const std::int64_t x = 4 * at.x;
      const std::int64_t first = at.z * Depth;
      if (x >= size.x || at.y >= size.y) return;
      // __ldg promises that no store changes the input, so later loads can pass earlier stores.
      const auto four = [](const float* v) { return __ldg(reinterpret_cast<const float4*>(v)); };
      const std::int64_t row = a.in.layout().strides().y;
      const std::int64_t plane = a.in.layout().strides().z;
      const float* in = &a.in(x, at.y, first);
      float4 below = four(in - plane);
      float4 own = four(in);
      // At the field's edges the loads fetch the rows' padding, or the last plane again. Only the
      // stores are guarded.
      for (int k = 0; k < Depth; ++k) {
        const float4 above = four(in + plane);
        const float4 south = four(in - row);
        const float4 north = four(in + row);
        const float4 result{
            __ldg(in - 1) + own.y + south.x + north.x + below.x + above.x - 6 * own.x,
            own.x + own.z + south.y + north.y + below.y + above.y - 6 * own.y,
            own.y + own.w + south.z + north.z + below.z + above.z - 6 * own.z,
            own.z + __ldg(in + 4) + south.w + north.w + below.w + above.w - 6 * own.w};
        if (first + k < size.z) store(&a.out(x, at.y, first + k), result, size.x - x);
        below = own;
        own = above;
        if (first + k + 1 < size.z) in += plane;
      }
    }
  };

  // 'cuvette tune laplace3d' compares the members of this family.
  using shapes = cuvette::family<marching, cuvette::constants<"depth", 2, 4, 8>,
                                 cuvette::constants<"rows", 4, 8>>;
  struct optimized : marching<4, 4> {};
  using variants = cuvette::variants<shapes, optimized>;
};
