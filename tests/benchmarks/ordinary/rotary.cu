// Rotary position embedding: turns each pair of a token's 32 heads of 128 features by an angle
// that grows with the token's position.

#include <cuvette/experiment.cuh>

struct rotary : cuvette::experiment<rotary> {
  static constexpr auto description = "Rotates the queries of a transformer by their positions";

  struct params {
    cuvette::size_axis tokens{.gpu = 768, .cpu = 6};
  };

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> out;

    __host__ __device__ void rotate(int token, int head, int pair, float cosine, float sine) const {
      const int i = (token * 32 + head) * 128 + pair;
      const float x = in[i];
      const float y = in[i + 64];
      out[i] = x * cosine - y * sine;
      out[i + 64] = x * sine + y * cosine;
    }
  };

  static args arguments(cuvette::workspace& memory, params p) {
    return {memory.input<float>("in", 4096 * p.tokens, cuvette::uniform{-1, 1}),
            memory.output<float>("out", 4096 * p.tokens)};
  }

  static double flops(const args& a) { return 3.0 * static_cast<double>(a.out.size()); }
  static cuvette::tolerance tolerance() { return {.absolute = 3e-3}; }

  __host__ __device__ static float angle(int token, int pair) {
    return token * powf(10000.0F, pair / -64.0F);
  }

  static void reference(args a) {
    for (int i = 0; i < static_cast<int>(a.out.size() / 2); ++i) {
      const float by = angle(i / 2048, i % 64);
      a.rotate(i / 2048, i / 64 % 32, i % 64, cosf(by), sinf(by));
    }
  }

  static int blocksize() { return 256; }
  static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / 512); }

  __device__ static void kernel(args a) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float by = angle(i / 2048, i % 64);
    a.rotate(i / 2048, i / 64 % 32, i % 64, cosf(by), sinf(by));
  }

  // A block has a token, and a thread uses its angle for eight heads.
  struct reused {
    static dim3 gridsize(const args& a, dim3) { return dim3(a.out.size() / 4096); }

    __device__ static void kernel(args a) {
      const int pair = threadIdx.x % 64;
      const float by = angle(blockIdx.x, pair);
      const float cosine = cosf(by);
      const float sine = sinf(by);
      for (int head = threadIdx.x / 64; head < 32; head += 4)
        a.rotate(blockIdx.x, head, pair, cosine, sine);
    }
  };

  using variants = cuvette::variants<reused>;
};
