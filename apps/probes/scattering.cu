// The cost of n accesses that share no sector, at random places among `window` words: in L2 for a
// small window, and in DRAM for a large one.

#include <cuvette/experiment.cuh>

struct scattering : cuvette::experiment<scattering> {
  struct params {
    std::size_t n = std::size_t{1} << 24;
    std::size_t window = std::size_t{1} << 28;  // a power of two
  };

  struct args {
    cuvette::span<unsigned> words;

    __device__ unsigned* place(std::size_t k) const {
      std::uint64_t x = (cuvette::thread_index() * 4 + k) * 0x9E3779B97F4A7C15;
      x = (x ^ x >> 29) * 0xBF58476D1CE4E5B9;
      return &words[x >> 24 & (words.size() - 1)];
    }
  };

  static constexpr int items_per_thread = 4;

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.scratch<unsigned>("words", p.window)};
  }

  __device__ static void kernel(args a) {
    unsigned seen = 0;
    for (std::size_t k = 0; k < 4; ++k) seen |= __ldcg(a.place(k));
    if (seen == 1) a.words[0] = seen;  // never, since scratch space is poisoned
  }

  struct writing {
    __device__ static void kernel(args a) {
      for (std::size_t k = 0; k < 4; ++k)
        *static_cast<volatile unsigned*>(a.place(k)) = ~threadIdx.x;
    }
  };

  struct atomic {
    __device__ static void kernel(args a) {
      for (std::size_t k = 0; k < 4; ++k) atomicAdd(a.place(k), 2);
    }
  };

  using variants = cuvette::variants<writing, atomic>;
};
