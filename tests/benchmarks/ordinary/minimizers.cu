// Sketches a DNA sequence: the least hash of a canonical 21-mer in each of n windows of 11 of them.

#include <cuvette/experiment.cuh>

#include <cstdint>

struct minimizers : cuvette::experiment<minimizers> {
  static constexpr auto description = "Finds the minimizers of n windows of a genome";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 4600000, .cpu = 1000};
  static constexpr int length = 21;
  static constexpr int window = 11;
  static constexpr std::uint64_t mask = (std::uint64_t{1} << (2 * length)) - 1;

  /// The latest bases, two bits each, as both strands read them.
  struct kmer {
    std::uint64_t forward = 0;
    std::uint64_t reverse = 0;

    __host__ __device__ void push(std::uint64_t base) {
      forward = ((forward << 2) | base) & mask;
      reverse = (reverse >> 2) | ((3 - base) << (2 * length - 2));
    }

    __host__ __device__ std::uint64_t hash() const {
      std::uint64_t key = forward < reverse ? forward : reverse;
      key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9ULL;
      key = (key ^ (key >> 27)) * 0x94d049bb133111ebULL;
      return key ^ (key >> 31);
    }
  };

  struct args {
    cuvette::span<const std::uint8_t> bases;
    cuvette::span<std::uint64_t> sketch;

    /// The k-mer at `first`, but for its last base.
    __host__ __device__ kmer begun(std::size_t first) const {
      kmer word;
      for (int k = 0; k < length - 1; ++k) word.push(bases[first + k]);
      return word;
    }

    __host__ __device__ void select(std::size_t i) const {
      kmer word = begun(i);
      std::uint64_t least = ~std::uint64_t{0};
      for (int k = 0; k < window; ++k) {
        word.push(bases[i + length - 1 + k]);
        const std::uint64_t hash = word.hash();
        if (hash < least) least = hash;
      }
      sketch[i] = least;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<std::uint8_t>("bases", n + length + window - 2, cuvette::uniform{0, 4}),
            memory.output<std::uint64_t>("sketch", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.sketch.size(); ++i) a.select(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.sketch.size()) a.select(i);
  }

  // A block hashes each of its k-mers once, five in a row to a thread, and shares the hashes.
  struct rolling {
    static constexpr int stretch = 5;
    static constexpr int hashed = 128 * stretch;
    static constexpr int windows = hashed - window + 1;
    static int blocksize() { return 128; }
    static dim3 gridsize(const args& a, dim3) {
      return dim3((a.sketch.size() + windows - 1) / windows);
    }

    __device__ static void kernel(args a) {
      __shared__ std::uint64_t hashes[hashed];
      const std::size_t first = std::size_t{blockIdx.x} * windows;
      const int own = threadIdx.x * stretch;
      const std::size_t last = first + own + length - 1;
      if (last < a.bases.size()) {
        kmer word = a.begun(first + own);
        for (int k = 0; k < stretch && last + k < a.bases.size(); ++k) {
          word.push(a.bases[last + k]);
          hashes[own + k] = word.hash();
        }
      }
      __syncthreads();
      for (unsigned i = threadIdx.x; i < windows && first + i < a.sketch.size(); i += 128) {
        std::uint64_t least = hashes[i];
        for (int k = 1; k < window; ++k) least = hashes[i + k] < least ? hashes[i + k] : least;
        a.sketch[first + i] = least;
      }
    }
  };

  using variants = cuvette::variants<rolling>;
};
