// Swings n damped pendulums for 100 steps of the classical Runge-Kutta method, in double precision.

#include <cuvette/experiment.cuh>

struct pendulum : cuvette::experiment<pendulum> {
  static constexpr auto description = "Final angles of n pendulums";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 200000, .cpu = 100};

  struct args {
    cuvette::span<const double> start;
    cuvette::span<double> end;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<double>("start", n, cuvette::uniform{-1, 1}),
            memory.output<double>("end", n)};
  }

  static cuvette::tolerance tolerance() { return {.absolute = 1e-6}; }

  template <class Sine>
  __host__ __device__ static double swing(double x, Sine sine) {
    constexpr double h = 0.02;
    double v = 0;
    for (int step = 0; step < 100; ++step) {
      const double a1 = -sine(x) - 0.1 * v;
      const double v2 = v + h / 2 * a1;
      const double a2 = -sine(x + h / 2 * v) - 0.1 * v2;
      const double v3 = v + h / 2 * a2;
      const double a3 = -sine(x + h / 2 * v2) - 0.1 * v3;
      const double v4 = v + h * a3;
      const double a4 = -sine(x + h * v3) - 0.1 * v4;
      x += h / 6 * (v + 2 * v2 + 2 * v3 + v4);
      v += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
    }
    return x;
  }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.end.size(); i += 1 + a.end.size() / 1000) {
      if (!(fabs(a.end[i] - swing(a.start[i], [](double x) { return sin(x); })) < 1e-6))
        return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.end.size()) a.end[i] = swing(a.start[i], [](double x) { return sin(x); });
  }

  // The angles stay within a radian, where a short series will do.
  struct series {
    __device__ static void kernel(args a) {
      const std::size_t i = cuvette::thread_index();
      if (i >= a.end.size()) return;
      a.end[i] = swing(a.start[i], [](double x) {
        const double s = x * x;
        return x +
               x * s *
                   (-1.0 / 6 + s * (1.0 / 120 +
                                    s * (-1.0 / 5040 + s * (1.0 / 362880 - s * (1.0 / 39916800)))));
      });
    }
  };

  using variants = cuvette::variants<series>;
};
