// The rates of the tensor cores, on random factors, since zeros would draw less power.

#include <cuvette/experiment.cuh>

struct tensor_cores : cuvette::experiment<tensor_cores> {
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 20, .cpu = 256};
  static constexpr cuvette::architecture needs{"80"};
  static constexpr int steps = 128;  // of four products each
  static constexpr unsigned factor_words = 1024;

  struct args {
    cuvette::span<const unsigned> factors;  // pairs of FP16 numbers between 1 and 2 in size
    cuvette::span<float> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto pair = [](std::size_t i) {
      return static_cast<unsigned>(i * i * 0x9E3779B1 & 0x83FF83FF) | 0x3C003C00;
    };
    return {memory.input<unsigned>("factors", factor_words, pair), memory.scratch<float>("out", n)};
  }

  static int blocksize() { return 256; }

  // 16 × 8 × 16 multiply-adds each.
  __device__ static void kernel([[maybe_unused]] args a) {
#if CUVETTE_GPU
    const unsigned x = a.factors[threadIdx.x];
    const unsigned y = a.factors[threadIdx.x + 256];
    float sums[4][4] = {{1}, {2}, {3}, {4}};
#pragma unroll 8
    for (int k = 0; k < steps; ++k) {
      for (auto& s : sums) {
        asm volatile(
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
            "{%4, %5, %4, %5}, {%5, %4}, {%0, %1, %2, %3};"
            : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
            : "r"(x), "r"(y));
      }
    }
    a.out[cuvette::thread_index()] = sums[0][0] + sums[1][1] + sums[2][2] + sums[3][3];
#endif
  }

  // 8 × 8 × 4 each.
  struct doubles {
    __device__ static void kernel([[maybe_unused]] args a) {
#if CUVETTE_GPU
      const double x = a.factors[threadIdx.x];
      double sums[4][2] = {{1}, {2}, {3}, {4}};
#pragma unroll 8
      for (int k = 0; k < steps; ++k) {
        for (auto& s : sums) {
          asm volatile(
              "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
              : "+d"(s[0]), "+d"(s[1])
              : "d"(x));
        }
      }
      a.out[cuvette::thread_index()] = sums[0][0] + sums[1][1] + sums[2][0] + sums[3][1];
#endif
    }
  };

  // 16 × 64 × 16 for each warp, with one factor from shared memory.
  struct warpgroups {
    static constexpr cuvette::architecture needs{"90a"};

    __device__ static void kernel([[maybe_unused]] args a) {
#if CUVETTE_GPU
      __shared__ alignas(128) unsigned tile[512];
      for (unsigned i = threadIdx.x; i < 512; i += blockDim.x) tile[i] = a.factors[i];
      asm volatile("fence.proxy.async;" ::: "memory");
      __syncthreads();
      // Its address and its two strides, in units of 16 bytes.
      const std::uint64_t descriptor = __cvta_generic_to_shared(tile) >> 4 | 8 << 16 | 16ULL << 32;
      const unsigned x = a.factors[threadIdx.x + 512];
      float s[32] = {};
#define EIGHT_SUMS(i)                                                                         \
  "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3]), "+f"(s[i + 4]), "+f"(s[i + 5]), \
      "+f"(s[i + 6]), "+f"(s[i + 7])
#define ALL_SUMS EIGHT_SUMS(0), EIGHT_SUMS(8), EIGHT_SUMS(16), EIGHT_SUMS(24)
      for (int k = 0; k < steps; ++k) {
        asm volatile("wgmma.fence.sync.aligned;" : ALL_SUMS);
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          asm volatile(
              "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, "
              "%8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, "
              "%25, %26, %27, %28, %29, %30, %31}, {%32, %32, %32, %32}, %33, 1, 1, 1, 0;"
              : ALL_SUMS
              : "r"(x), "l"(descriptor));
        }
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     : ALL_SUMS);
      }
      a.out[cuvette::thread_index()] = s[0] + s[31];
#endif
    }
  };

  using variants = cuvette::variants<doubles, warpgroups>;
};
