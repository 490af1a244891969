// The ChaCha20 keystream of a fixed key, in n blocks of 16 words. A thread computes one block.

#include <cuvette/experiment.cuh>

struct chacha : cuvette::experiment<chacha> {
  static constexpr auto description = "n blocks of the ChaCha20 keystream";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 20, .cpu = 1 << 10};
  using word = std::uint32_t;

  struct args {
    cuvette::span<const word> key;
    cuvette::span<word> stream;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<word>("key", 8), memory.output<word>("stream", 16 * n)};
  }

  __host__ __device__ static void step(word& sum, word addend, word& mixed, int bits) {
    sum += addend;
    mixed ^= sum;
    mixed = mixed << bits | mixed >> (32 - bits);
  }

  __host__ __device__ static void quarter_round(word& a, word& b, word& c, word& d) {
    step(a, b, d, 16);
    step(c, d, b, 12);
    step(a, b, d, 8);
    step(c, d, b, 7);
  }

  __host__ __device__ static void generate(const args& a, std::size_t counter, word* to) {
    word start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    for (int i = 0; i < 8; ++i) start[4 + i] = a.key[i];
    start[12] = static_cast<word>(counter);
    word x[16];
    for (int i = 0; i < 16; ++i) x[i] = start[i];
    for (int round = 0; round < 20; round += 2) {
      for (int i = 0; i < 4; ++i) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
      for (int i = 0; i < 4; ++i) {
        quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
      }
    }
    for (int i = 0; i < 16; ++i) to[i] = x[i] + start[i];
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.stream.size() / 16; ++i) generate(a, i, &a.stream[16 * i]);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (16 * i < a.stream.size()) generate(a, i, &a.stream[16 * i]);
  }

  // The words pass through shared memory, so that a warp stores consecutive ones.
  struct staged {
    static int blocksize() { return 128; }

    __device__ static void kernel(args a) {
      __shared__ word blocks[128][17];
      generate(a, cuvette::thread_index(), blocks[threadIdx.x]);
      __syncthreads();
      const std::size_t first = std::size_t{blockIdx.x} * 128 * 16;
      for (unsigned i = threadIdx.x; i < 128 * 16; i += 128) {
        if (first + i < a.stream.size()) a.stream[first + i] = blocks[i / 16][i % 16];
      }
    }
  };

  using variants = cuvette::variants<staged>;
};
