// Latency: one thread follows n links, each to another line of `lines`. With fewer lines than
// links, the later laps find them in L2.

#include <cuvette/experiment.cuh>

struct chase : cuvette::experiment<chase> {
  static constexpr std::size_t words = 64;  // from one line to the next

  struct params {
    std::size_t n = 4096;
    std::size_t lines = 4096;  // a power of two
  };

  struct args {
    cuvette::span<const unsigned> next;
    cuvette::span<unsigned> last;
    std::size_t links;
  };

  static args arguments(cuvette::workspace& memory, params p) {
    // A linear congruential step, which visits every line before it returns.
    const auto link = [=](std::size_t i) {
      return (i / words * 1664525 + 1013904223) % p.lines * words;
    };
    return {memory.input<unsigned>("next", p.lines * words, link),
            memory.output<unsigned>("last", 1), p.n};
  }

  static void reference(args a) {
    a.last[0] = 0;
    for (std::size_t i = 0; i < a.links; ++i) a.last[0] = a.next[a.last[0]];
  }

  static int gridsize() { return 1; }
  static int blocksize() { return 1; }

  __device__ static void kernel(args a) {
    unsigned at = 0;
    for (std::size_t i = 0; i < a.links; ++i) at = __ldcg(&a.next[at]);
    a.last[0] = at;
  }
};
