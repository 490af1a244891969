// Keeps the positive ones of n integers, about three in ten, in any order.

#include <cuvette/experiment.cuh>

struct compaction : cuvette::experiment<compaction> {
  static constexpr auto description = "Copies the positive values, and counts them";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 22, .cpu = 1 << 13};

  struct args {
    cuvette::span<const int> in;
    cuvette::span<int> kept;
    cuvette::span<unsigned> count;
  };

  /// Scrambled, but known in advance, so that the output can have its exact size.
  static int value(std::size_t i) {
    std::uint64_t bits = i * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
    return 3000 - static_cast<int>((bits >> 32) % 10000);
  }

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    std::size_t positive = 0;
    for (std::size_t i = 0; i < n; ++i) positive += value(i) > 0 ? 1 : 0;
    return {memory.input<int>("in", n, [](std::size_t i) { return value(i); }),
            memory.output<int>("kept", positive, cuvette::any_order),
            memory.accumulator<unsigned>("count", 1)};
  }

  static void reference(args a) {
    for (const int x : a.in) {
      if (x > 0) a.kept[a.count[0]++] = x;
    }
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.in.size() && a.in[i] > 0) a.kept[atomicAdd(a.count.data(), 1U)] = a.in[i];
  }

  // A block collects its values in shared memory, and reserves room for all of them at once.
  struct collected {
    static constexpr int items_per_thread = 8;
    static int blocksize() { return 256; }

    __device__ static void kernel(args a) {
      __shared__ int found[256 * items_per_thread];
      __shared__ unsigned count;
      __shared__ unsigned start;
      if (threadIdx.x == 0) count = 0;
      __syncthreads();
      for (int k = 0; k < items_per_thread; ++k) {
        const std::size_t i = (std::size_t{blockIdx.x} * items_per_thread + k) * 256 + threadIdx.x;
        const int x = i < a.in.size() ? a.in[i] : 0;
        if (x > 0) found[atomicAdd(&count, 1U)] = x;
      }
      __syncthreads();
      if (threadIdx.x == 0) start = atomicAdd(a.count.data(), count);
      __syncthreads();
      for (unsigned k = threadIdx.x; k < count; k += 256) a.kept[start + k] = found[k];
    }
  };

  using variants = cuvette::variants<collected>;
};
