// Matches binary image descriptors of 256 bits: for each of n queries, the nearest of all known
// ones by Hamming distance, and the first of them if there is a tie.

#include <cuvette/experiment.cuh>

#include <bit>

struct hamming : cuvette::experiment<hamming> {
  static constexpr auto description = "The nearest binary descriptor to each of n queries";
  static constexpr int words = 8;

  struct params {
    cuvette::size_axis n{.gpu = 50000, .cpu = 300};
    cuvette::size_axis known{.gpu = 2000, .cpu = 150};
  };

  struct args {
    cuvette::span<const unsigned> queries;
    cuvette::span<const unsigned> known;
    cuvette::span<int> nearest;
    int count;  ///< of known descriptors
  };

  static args arguments(cuvette::workspace& memory, params p) {
    const cuvette::uniform any_bits{0, 0x1p32};
    return {memory.input<unsigned>("queries", words * p.n, any_bits),
            memory.input<unsigned>("known", words * p.known, any_bits),
            memory.output<int>("nearest", std::size_t{p.n}), static_cast<int>(p.known)};
  }

  // The host takes a sample of the queries, and the baseline answers for the rest.
  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.nearest.size(); i += 1 + a.nearest.size() / 500) {
      match best;
      for (int j = 0; j < a.count; ++j) {
        int distance = 0;
        for (int w = 0; w < words; ++w) {
          distance += std::popcount(a.queries[words * i + w] ^ a.known[words * j + w]);
        }
        best.offer(j, distance);
      }
      if (a.nearest[i] != best.index) return false;
    }
    return true;
  }

  struct match {
    int index = 0;
    int distance = 32 * words + 1;

    __host__ __device__ void offer(int other, int its_distance) {
      if (its_distance < distance) *this = {other, its_distance};
    }
  };

  __device__ static int distance(const unsigned* p, const unsigned* q) {
    int bits = 0;
    for (int w = 0; w < words; ++w) bits += __popc(p[w] ^ q[w]);
    return bits;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i >= a.nearest.size()) return;
    match best;
    for (int j = 0; j < a.count; ++j) {
      best.offer(j, distance(&a.queries[words * i], &a.known[words * j]));
    }
    a.nearest[i] = best.index;
  }

  struct tiled {
    static constexpr int tile = 128;
    static int blocksize() { return tile; }

    __device__ static void kernel(args a) {
      __shared__ unsigned known[tile * words];
      const std::size_t i = cuvette::thread_index();
      const bool exists = i < a.nearest.size();
      unsigned query[words];
      for (int w = 0; w < words; ++w) query[w] = exists ? a.queries[words * i + w] : 0;
      match best;
      for (int first = 0; first < a.count; first += tile) {
        const int held = min(tile, a.count - first);
        for (int k = threadIdx.x; k < held * words; k += tile)
          known[k] = a.known[words * first + k];
        __syncthreads();
        for (int j = 0; j < held; ++j) best.offer(first + j, distance(query, &known[words * j]));
        __syncthreads();
      }
      if (exists) a.nearest[i] = best.index;
    }
  };

  using variants = cuvette::variants<tiled>;
};
