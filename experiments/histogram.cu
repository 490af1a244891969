// Atomics: in global memory they queue up, in shared memory they collide in banks, and with a
// column of counters for each lane they do neither. CUB is the yardstick.

#include <cuvette/experiment.cuh>

#if CUVETTE_GPU
#include <cub/device/device_histogram.cuh>
#endif

struct histogram : cuvette::experiment<histogram> {
  static constexpr auto description = "Counts of the 256 values of a byte";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 28};
  static constexpr int bins = 256;

  struct args {
    cuvette::span<const std::uint8_t> in;
    cuvette::span<unsigned> counts;
    cuvette::span<char> temporary;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<std::uint8_t>("in", n), memory.accumulator<unsigned>("counts", bins),
            memory.scratch<char>("temporary", 4 << 20)};
  }

  static void reference(args a) {
    for (const std::uint8_t value : a.in) ++a.counts[value];
  }

  struct privatized {
    static constexpr int items_per_thread = 256;
  };

  // It zeroes the counts in its own time, as CUB has to.
  struct optimized {
    static void run(args a, cuvette::stream_view stream);
  };

  struct library {
    static constexpr auto name = "cub";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      std::size_t bytes = a.temporary.size();
      cuvette::require_success(cub::DeviceHistogram::HistogramEven(
          a.temporary.data(), bytes, a.in.data(), a.counts.data(), bins + 1, 0, bins,
          static_cast<std::int64_t>(a.in.size()), stream));
    }
#endif
  };

  using variants = cuvette::variants<privatized, optimized, library>;
};

template <>
__global__ void f<histogram>(histogram::args a) {
  const std::size_t i = cuvette::thread_index();
  if (i < a.in.size()) atomicAdd(&a.counts[a.in[i]], 1);
}

template <>
__global__ void f<histogram, histogram::privatized>(histogram::args a) {
  __shared__ unsigned counts[histogram::bins];
  for (unsigned bin = threadIdx.x; bin < histogram::bins; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  for (std::size_t i = cuvette::thread_index(); i < a.in.size(); i += cuvette::thread_count()) {
    atomicAdd(&counts[a.in[i]], 1);
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < histogram::bins; bin += blockDim.x) {
    atomicAdd(&a.counts[bin], counts[bin]);
  }
}

constexpr int block = 1024;

__global__ void __launch_bounds__(block, 2) count_by_lane(histogram::args a) {
  __shared__ unsigned counts[histogram::bins][32];  // a lane's column is a bank of its own
  const unsigned lane = threadIdx.x % 32;
  for (unsigned bin = threadIdx.x / 32; bin < histogram::bins; bin += block / 32) {
    counts[bin][lane] = 0;
  }
  __syncthreads();

  const auto words = a.in.as<uint4>();
  for (std::size_t i = cuvette::thread_index(); i < words.size(); i += cuvette::thread_count()) {
    const uint4 wide = __ldcs(&words[i]);
    const unsigned parts[] = {wide.x, wide.y, wide.z, wide.w};
    for (const unsigned part : parts) {
      for (int byte = 0; byte < 4; ++byte) atomicAdd(&counts[part >> 8 * byte & 255][lane], 1);
    }
  }
  const std::size_t last = words.size_bytes() + cuvette::thread_index();
  if (last < a.in.size()) atomicAdd(&counts[a.in[last]][lane], 1);
  __syncthreads();

  if (threadIdx.x >= histogram::bins) return;
  unsigned total = 0;
  for (unsigned k = 0; k < 32; ++k) total += counts[threadIdx.x][(lane + k) % 32];
  atomicAdd(&a.counts[threadIdx.x], total);
}

void histogram::optimized::run(args a, cuvette::stream_view stream) {
  cuvette::zero_async(a.counts, stream);
  const std::size_t resident = std::size_t{2} * cuvette::device().multiprocessors;
  const std::size_t grid = min(cuvette::ceil_div(a.in.size(), 16 * block), resident);
  cuvette::launch(count_by_lane, {.grid = grid, .block = block}, stream, a);
}
