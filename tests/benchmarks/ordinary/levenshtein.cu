// Edit distances between one pattern of 32 bases and n reads of 64.

#include <cuvette/experiment.cuh>

struct levenshtein : cuvette::experiment<levenshtein> {
  static constexpr auto description = "Edit distances of n reads";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 400000, .cpu = 200};

  struct args {
    cuvette::span<const std::uint8_t> pattern;
    cuvette::span<const std::uint8_t> reads;  ///< the two low bits are the base
    cuvette::span<int> out;

    __host__ __device__ int distance(std::size_t read) const {
      int row[33];
      for (int k = 0; k <= 32; ++k) row[k] = k;
      for (int j = 0; j < 64; ++j) {
        const int base = reads[64 * read + j] & 3;
        int diagonal = row[0];
        row[0] = j + 1;
        for (int k = 1; k <= 32; ++k) {
          const int gap = (row[k] < row[k - 1] ? row[k] : row[k - 1]) + 1;
          const int change = diagonal + ((pattern[k - 1] & 3) == base ? 0 : 1);
          diagonal = row[k];
          row[k] = gap < change ? gap : change;
        }
      }
      return row[32];
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<std::uint8_t>("pattern", 32), memory.input<std::uint8_t>("reads", 64 * n),
            memory.output<int>("out", n)};
  }

  using reference_variant = cuvette::baseline;
  static bool check(args a) {
    for (std::size_t i = 0; i < a.out.size(); i += 1 + a.out.size() / 1000) {
      if (a.out[i] != a.distance(i)) return false;
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size()) a.out[i] = a.distance(i);
  }

  // Myers's algorithm keeps a column's differences in two words.
  struct myers {
    __device__ static void kernel(args a) {
      __shared__ unsigned masks[4];
      if (threadIdx.x < 4) {
        unsigned mask = 0;
        for (int k = 0; k < 32; ++k) mask |= ((a.pattern[k] & 3U) == threadIdx.x ? 1U : 0U) << k;
        masks[threadIdx.x] = mask;
      }
      __syncthreads();
      const std::size_t i = cuvette::thread_index();
      if (i >= a.out.size()) return;
      unsigned plus = ~0U;
      unsigned minus = 0;
      for (int j = 0; j < 16; ++j) {
        const unsigned word = a.reads.as<unsigned>()[16 * i + j];
        for (int k = 0; k < 32; k += 8) {
          const unsigned equal = masks[word >> k & 3];
          const unsigned vertical = equal | minus;
          const unsigned horizontal = (((equal & plus) + plus) ^ plus) | equal;
          const unsigned up = (minus | ~(horizontal | plus)) << 1 | 1;
          const unsigned down = (plus & horizontal) << 1;
          plus = down | ~(vertical | up);
          minus = up & vertical;
        }
      }
      a.out[i] = 64 + __popc(plus) - __popc(minus);
    }
  };

  using variants = cuvette::variants<myers>;
};
