// The implied volatility of n call options: eight of Newton's steps on Black and Scholes's price,
// in double precision, for a spot price of one and no interest.

#include <cuvette/experiment.cuh>

struct volatility : cuvette::experiment<volatility> {
  static constexpr auto description = "Implied volatilities of n options";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 20, .cpu = 1 << 9};

  struct args {
    cuvette::span<const double> strike;
    cuvette::span<const double> years;
    cuvette::span<const double> price;
    cuvette::span<double> sigma;

    __host__ __device__ double solve(std::size_t i) const {
      const auto normal = [](double x) { return 0.5 * erfc(-0.7071067811865476 * x); };
      const double root = sqrt(years[i]);
      const double moneyness = -log(strike[i]);
      double guess = 0.5;
      for (int step = 0; step < 8; ++step) {
        const double spread = guess * root;
        const double d = moneyness / spread + 0.5 * spread;
        const double value = normal(d) - strike[i] * normal(d - spread);
        guess -= (value - price[i]) / (0.3989422804014327 * exp(-0.5 * d * d) * root);
      }
      return guess;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<double>("strike", n, cuvette::uniform{0.95, 1.2}),
            memory.input<double>("years", n, cuvette::uniform{0.5, 2}),
            memory.input<double>("price", n, cuvette::uniform{0.08, 0.2}),
            memory.output<double>("sigma", n)};
  }

  static bool check(args a) {
    for (std::size_t i = 0; i < a.sigma.size(); i += 1 + a.sigma.size() / 20000) {
      if (!(fabs(a.sigma[i] - a.solve(i)) < 1e-9)) return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.sigma.size()) a.sigma[i] = a.solve(i);
  }
};
