// The SHA-1 digests of n messages of 64 bytes, as for a level of a hash tree. A thread has one.

#include <cuvette/experiment.cuh>

struct digests : cuvette::experiment<digests> {
  static constexpr auto description = "SHA-1 of n short messages";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 20, .cpu = 1 << 9};
  using word = std::uint32_t;

  struct args {
    cuvette::span<const word> messages;
    cuvette::span<word> hashes;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<word>("messages", 16 * n), memory.output<word>("hashes", 5 * n)};
  }

  __host__ __device__ static word rotated(word x, int bits) { return x << bits | x >> (32 - bits); }

  __host__ __device__ static word mix(int t, word b, word c, word d) {
    if (t < 20) return ((b & c) | (~b & d)) + 0x5a827999;
    if (t < 40) return (b ^ c ^ d) + 0x6ed9eba1;
    if (t < 60) return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
  }

  __host__ __device__ static void compress(word* state, word* w) {
    word v[5] = {state[0], state[1], state[2], state[3], state[4]};
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int t = 0; t < 80; ++t) {
      if (t >= 16) {
        w[t % 16] = rotated(w[(t + 13) % 16] ^ w[(t + 8) % 16] ^ w[(t + 2) % 16] ^ w[t % 16], 1);
      }
      const word next = rotated(v[0], 5) + mix(t, v[1], v[2], v[3]) + v[4] + w[t % 16];
      v[4] = v[3];
      v[3] = v[2];
      v[2] = rotated(v[1], 30);
      v[1] = v[0];
      v[0] = next;
    }
    for (int k = 0; k < 5; ++k) state[k] += v[k];
  }

  __host__ __device__ static void digest(const args& a, std::size_t i, word* to) {
    word state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    word block[16];
    for (int k = 0; k < 16; ++k) block[k] = a.messages[16 * i + k];
    compress(state, block);
    word padding[16] = {0x80000000};
    padding[15] = 512;
    compress(state, padding);
    for (int k = 0; k < 5; ++k) to[k] = state[k];
  }

  static bool check(args a) {
    for (std::size_t i = 0; i < a.hashes.size() / 5; i += 1 + a.hashes.size() / 50000) {
      word expected[5];
      digest(a, i, expected);
      for (int k = 0; k < 5; ++k) {
        if (a.hashes[5 * i + k] != expected[k]) return false;
      }
    }
    return true;
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (5 * i < a.hashes.size()) digest(a, i, &a.hashes[5 * i]);
  }
};
