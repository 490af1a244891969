// Fermat's test of n odd numbers m below 2^31: the power 3^(m-1) mod m, which is 1 for a prime.

#include <cuvette/experiment.cuh>

struct fermat : cuvette::experiment<fermat> {
  static constexpr auto description = "A modular power for each of n candidate primes";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 22, .cpu = 1 << 10};
  using word = std::uint32_t;
  using wide = std::uint64_t;

  struct args {
    cuvette::span<const word> candidates;
    cuvette::span<word> residues;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto odd = [](std::size_t i) {
      return static_cast<word>(i * 2654435761U) >> 1 | 0x40000001U;
    };
    return {memory.input<word>("candidates", n, odd), memory.output<word>("residues", n)};
  }

  __host__ __device__ static word power(word m) {
    wide result = 1;
    wide base = 3;
    for (word exponent = m - 1; exponent != 0; exponent >>= 1) {
      if ((exponent & 1) != 0) result = result * base % m;
      base = base * base % m;
    }
    return static_cast<word>(result);
  }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.residues.size(); i += 1 + a.residues.size() / 5000) {
      if (a.residues[i] != power(a.candidates[i])) return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.residues.size()) a.residues[i] = power(a.candidates[i]);
  }

  // Montgomery's form replaces each division by two multiplications.
  struct montgomery {
    __device__ static void kernel(args a) {
      const std::size_t i = cuvette::thread_index();
      if (i >= a.residues.size()) return;
      const word m = a.candidates[i];
      word inverse = m;
      for (int k = 0; k < 4; ++k) inverse *= 2 - m * inverse;
      const auto times = [&](word x, word y) {
        const wide product = wide{x} * y;
        const word rest =
            static_cast<word>(product >> 32) - __umulhi(static_cast<word>(product) * inverse, m);
        return min(rest, rest + m);
      };
      word result = (0 - m) % m;
      word base = static_cast<word>(wide{result} * 3 % m);
      for (int bit = 0; bit < 31; ++bit) {
        if (((m - 1) >> bit & 1) != 0) result = times(result, base);
        base = times(base, base);
      }
      a.residues[i] = times(result, 1);
    }
  };

  using variants = cuvette::variants<montgomery>;
};
