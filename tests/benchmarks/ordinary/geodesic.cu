// Great-circle distances between n pairs of places, by the haversine formula in double precision.

#include <cuvette/experiment.cuh>

struct geodesic : cuvette::experiment<geodesic> {
  static constexpr auto description = "Lengths of n trips, in kilometres";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1500000, .cpu = 500};

  struct args {
    cuvette::span<const double> trips;  ///< two latitudes and longitudes each, in radians
    cuvette::span<double> lengths;

    __host__ __device__ double length(std::size_t i) const {
      const double* const t = &trips[4 * i];
      const double north = sin((t[2] - t[0]) / 2);
      const double east = sin((t[3] - t[1]) / 2);
      const double h = north * north + cos(t[0]) * cos(t[2]) * east * east;
      return 12742 * atan2(sqrt(h), sqrt(1 - h));
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<double>("trips", 4 * n, cuvette::uniform{-1.3, 1.3}),
            memory.output<double>("lengths", n)};
  }

  static cuvette::tolerance tolerance() { return {.absolute = 1e-6}; }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.lengths.size(); ++i) a.lengths[i] = a.length(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.lengths.size()) a.lengths[i] = a.length(i);
  }

  // A grid that just fills the GPU strides over the trips.
  struct strided {
    static dim3 gridsize(const args& a, dim3) { return dim3(a.lengths.size() < 100000 ? 1 : 528); }

    __device__ static void kernel(args a) {
      for (std::size_t i = cuvette::thread_index(); i < a.lengths.size();
           i += cuvette::thread_count())
        a.lengths[i] = a.length(i);
    }
  };

  using variants = cuvette::variants<strided>;
};
