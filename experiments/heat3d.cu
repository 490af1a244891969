// A launch for each step of a stencil can at best match a copy for each. Temporal blocking does
// better: a block keeps its cells on the chip for several steps, and recomputes their surroundings
// rather than wait for its neighbours.

#include <cuvette/experiment.cuh>

#include <algorithm>
#include <cstring>

struct heat3d : cuvette::experiment<heat3d> {
  static constexpr auto description = "Steps of heat flow in a periodic box of about n cells";
  static constexpr float rate = 0.125F;  // stable up to a sixth
  static constexpr float kept = 1 - 6 * rate;

  struct params {
    cuvette::size_axis n{.gpu = 1 << 27, .cpu = 1 << 12};
    cuvette::size_axis steps{.gpu = 12, .cpu = 5};
  };

  using source = cuvette::field_view<const float>;
  using target = cuvette::field_view<float>;

  struct args {
    source in;
    target out;
    target spare;
    int steps;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const auto side = static_cast<std::size_t>(std::cbrt(static_cast<double>(p.n) + 0.5));
    const cuvette::field_layout box({.size = {p.n / (side * side), side, side}});
    return {memory.input<float>("in", box), memory.output<float>("out", box),
            memory.scratch<float>("spare", box), static_cast<int>(p.steps)};
  }

  static std::int64_t flops(const args& a) { return 8 * a.out.size().count() * a.steps; }

  /// Calls `pass(from, to, steps)` for up to `fused` steps at a time, so that the last fills `out`.
  template <class Pass>
  static void in_passes(const args& a, int fused, Pass pass) {
    source from = a.in;
    for (int rest = a.steps; rest > 0; rest -= fused) {
      const target to = (rest - 1) / fused % 2 == 0 ? a.out : a.spare;
      pass(from, to, std::min(rest, fused));
      from = to;
    }
  }

  __host__ __device__ static float stepped(const source& u, int x, int y, int z) {
    const auto before = [](int i, std::int64_t size) { return i > 0 ? i - 1 : size - 1; };
    const auto after = [](int i, std::int64_t size) { return i + 1 < size ? i + 1 : 0; };
    const cuvette::extent size = u.size();
    return kept * u(x, y, z) + rate * (u(before(x, size.x), y, z) + u(after(x, size.x), y, z) +
                                       u(x, before(y, size.y), z) + u(x, after(y, size.y), z) +
                                       u(x, y, before(z, size.z)) + u(x, y, after(z, size.z)));
  }

  static void reference(args a) {
    in_passes(a, 1, [](source from, target to, int /*steps*/) {
      for (int z = 0; z < to.size().z; ++z) {
        for (int y = 0; y < to.size().y; ++y) {
          for (int x = 0; x < to.size().x; ++x) to(x, y, z) = stepped(from, x, y, z);
        }
      }
    });
  }

  static void run(args a, cuvette::stream_view stream);  // the baseline: a launch for each step

  template <int Fused>
  struct marching {
    static void run(args a, cuvette::stream_view stream);
  };

  struct optimized : marching<4> {};
  using variants =
      cuvette::variants<cuvette::family<marching, cuvette::constants<"fused", 1, 2>>, optimized>;
};

__global__ void one_step(heat3d::source from, heat3d::target to) {
  const cuvette::cell at = cuvette::thread_cell();
  if (at.x < to.size().x) to(at.x, at.y, at.z) = heat3d::stepped(from, at.x, at.y, at.z);
}

void heat3d::run(args a, cuvette::stream_view stream) {
  in_passes(a, 1, [&](source from, target to, int /*steps*/) {
    const cuvette::extent grid = cuvette::grid_covering(to.size(), 256);
    cuvette::launch(one_step, {.grid = grid, .block = 256}, stream, from, to);
  });
}

// A block is `lanes` wide and up to `strips` high, and a thread holds `rows` rows of four cells.
constexpr int lanes = 16;
constexpr int strips = 32;
constexpr int rows = 2;

__device__ unsigned wrapped(int i, int size) { return (i % size + size) % size; }

/// A thread's cells of one plane.
struct patch {
  float at[rows][4];

  __device__ float4 row(int r) const { return {at[r][0], at[r][1], at[r][2], at[r][3]}; }
  __device__ void add(int r, float4 four) {
    at[r][0] += four.x;
    at[r][1] += four.y;
    at[r][2] += four.z;
    at[r][3] += four.w;
  }
};

/// One step in time, as a filter: planes go in, and come out a step older and a turn later.
struct stage {
  patch last{};
  patch sum{};  // all that the result for `last` needs, but the plane above it

  /// Before the next turn, `sum` must get the rows that other threads hold.
  __device__ patch turn(const patch& in) {
    patch out;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const float* own = in.at[r];
      const float line[] = {__shfl_up_sync(~0U, own[3], 1),  own[0], own[1], own[2], own[3],
                            __shfl_down_sync(~0U, own[0], 1)};
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        out.at[r][i] = heat3d::rate * (sum.at[r][i] + own[i]);
        sum.at[r][i] = last.at[r][i] + heat3d::kept / heat3d::rate * own[i] + line[i] + line[i + 2];
      }
      if (r > 0) sum.add(r, in.row(r - 1));
      if (r + 1 < rows) sum.add(r, in.row(r + 1));
    }
    last = in;
    return out;
  }
};

/// The first and last row of each thread, for its neighbours along y.
struct rims {
  float4 first[strips][lanes];
  float4 last[strips][lanes];
};

/// A tile moves along z, and its planes pass through a chain of stages. `Aligned` promises that
/// four divides the box's width, so that no wide load wraps around.
template <int Steps, bool Aligned>
__global__ void __launch_bounds__(lanes* strips, 1)
    march(heat3d::source from, heat3d::target to, dim3 tile) {
  static_assert(Steps <= 4);
  extern __shared__ float4 memory[];
  const int lane = threadIdx.x;
  const int strip = threadIdx.y;
  const int width = to.size().x;
  const int height = to.size().y;
  const int planes = to.size().z;
  const int x = blockIdx.x * tile.x + 4 * lane - 4;
  const int y = blockIdx.y * tile.y + rows * strip - Steps;
  const int first = blockIdx.z * tile.z;
  const int end = min(first + static_cast<int>(tile.z), planes);

  unsigned column[4];
  unsigned row[rows];
  bool writes[rows];
  for (int i = 0; i < 4; ++i) column[i] = wrapped(x + i, width);
  for (int r = 0; r < rows; ++r) {
    const unsigned within = rows * strip + r - Steps;
    row[r] = wrapped(y + r, height) * to.layout().strides().y;
    writes[r] = lane > 0 && lane < lanes - 1 && x < width && within < tile.y && y + r < height;
  }

  int ahead = wrapped(first - Steps, planes);
  const auto next_plane = [&] {
    const float* plane = &from(0, 0, ahead);
    ahead = ahead + 1 < planes ? ahead + 1 : 0;
    patch cells;
    for (int r = 0; r < rows; ++r) {
      if (Aligned) {
        const float4 four = __ldg(reinterpret_cast<const float4*>(plane + (row[r] + column[0])));
        std::memcpy(cells.at[r], &four, sizeof four);
      } else {
        for (int i = 0; i < 4; ++i) cells.at[r][i] = __ldg(plane + (row[r] + column[i]));
      }
    }
    return cells;
  };

  stage chain[Steps];
  patch coming = next_plane();
#pragma unroll 2
  for (int z = first - 2 * Steps; z < end; ++z) {
    patch cells = coming;
    coming = next_plane();
    // Two sets take turns, so one barrier is enough.
    rims* shared = reinterpret_cast<rims*>(memory) + (z & 1) * Steps;
#pragma unroll
    for (int s = 0; s < Steps; ++s) {
      shared[s].first[strip][lane] = cells.row(0);
      shared[s].last[strip][lane] = cells.row(rows - 1);
      cells = chain[s].turn(cells);
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (z < first || !writes[r]) continue;
      float* out = &to(0, 0, z) + (row[r] + column[0]);
      if (Aligned || x + 4 <= width) {
        *reinterpret_cast<float4*>(out) = cells.row(r);
      } else {
        for (int i = 0; i < 3; ++i) {
          if (x + i < width) out[i] = cells.at[r][i];
        }
      }
    }
    __syncthreads();
#pragma unroll
    for (int s = 0; s < Steps; ++s) {
      chain[s].sum.add(0, shared[s].last[max(strip - 1, 0)][lane]);
      chain[s].sum.add(rows - 1, shared[s].first[min(threadIdx.y + 1, blockDim.y - 1)][lane]);
    }
  }
}

/// The cells that a block writes. It holds more, since each step spoils one more layer at its rim;
/// along x it gives up four, to stay aligned.
cuvette::extent best_tile(cuvette::extent size, int steps) {
  const int across = 4 * lanes - 8;
  const auto down = cuvette::ceil_div(size.y, cuvette::ceil_div(size.y, rows * strips - 2 * steps));
  // Deep tiles waste less on filling the chain, and shallow ones share the work more evenly.
  const auto turns = [&](int depth) {
    const std::int64_t blocks = cuvette::grid_covering(size, {across, down, depth}).count();
    return cuvette::ceil_div(blocks, cuvette::device().multiprocessors) * (depth + 2 * steps + 2);
  };
  int best = 1;
  for (int depth = 2; depth <= size.z; ++depth) best = turns(depth) < turns(best) ? depth : best;
  return {across, down, best};
}

template <int Most>
void launch_march(heat3d::source from, heat3d::target to, int steps, cuvette::stream_view stream) {
  if constexpr (Most > 1) {
    if (steps < Most) return launch_march<Most - 1>(from, to, steps, stream);
  }
  const cuvette::extent tile = best_tile(to.size(), steps);
  const std::int64_t warps = cuvette::ceil_div(tile.y + 2 * steps, rows * 32 / lanes);
  cuvette::make_kernel(to.size().x % 4 == 0 ? march<Most, true> : march<Most, false>)
      .grid(cuvette::grid_covering(to.size(), tile))
      .block({lanes, warps * 32 / lanes})
      .shared_bytes(2 * steps * sizeof(rims))
      .launch(stream, from, to, dim3(tile.x, tile.y, tile.z));
}

template <int Fused>
void heat3d::marching<Fused>::run(args a, cuvette::stream_view stream) {
  const int room = static_cast<int>(cuvette::device().max_shared_bytes / (2 * sizeof(rims)));
  in_passes(a, std::min(Fused, room), [&](source from, target to, int steps) {
    launch_march<Fused>(from, to, steps, stream);
  });
}
