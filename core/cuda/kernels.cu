#include "cuda/kernels.hpp"

#include <cuvette/kernel.cuh>

#include "base/hash.hpp"

namespace cuvette::detail {
namespace {

constexpr int block = 256;

geometry filling_the_device() { return {.grid = device().multiprocessors * 8, .block = block}; }

// It evicts by reading. After a memset, the timed kernel would pay for writing the dirty lines
// back.
__global__ void cuvette_timing_prelude(span<uint4> zeros, long long cycles) {
  const long long start = clock64();
  unsigned seen = 0;
  for (std::size_t i = thread_index(); i < zeros.size(); i += thread_count()) {
    const uint4 value = zeros[i];
    seen |= value.x | value.y | value.z | value.w;
  }
  if (seen != 0) zeros[0].x = seen;  // never true, but the compiler must keep the loads
  while (clock64() - start < cycles) {
  }
}

__global__ void cuvette_timing_epilogue() {}

__global__ void empty_kernel() {}

__global__ void fill_kernel(span<unsigned char> bytes, std::uint64_t pattern) {
  const span<std::uint64_t> words = bytes.as<std::uint64_t>();
  for (std::size_t i = thread_index(); i < words.size(); i += thread_count()) words[i] = pattern;
  const std::size_t last = words.size_bytes() + thread_index();
  if (last < bytes.size()) bytes[last] = static_cast<unsigned char>(pattern >> 8 * (last % 8));
}

__global__ void checksum_kernel(span<const unsigned char> bytes, unsigned long long* total) {
  const span<const ulonglong2> pairs = bytes.as<ulonglong2>();
  unsigned long long sum = 0;
  for (std::size_t i = thread_index(); i < pairs.size(); i += thread_count()) {
    const ulonglong2 pair = pairs[i];
    sum += base::random_bits(pair.x, 2 * i) + base::random_bits(pair.y, 2 * i + 1);
  }
  const std::size_t last = pairs.size_bytes() + thread_index();
  if (last < bytes.size()) sum += base::random_bits(bytes[last], last);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xFFFFFFFF, sum, step);
  if (threadIdx.x % 32 == 0 && sum != 0) atomicAdd(total, sum);
}

}  // namespace

void cuda::launch_prelude(bool cold, stream_view on) {
  constexpr long long cycles = 80'000;  // about 40 µs: several launches' worth of host time
  if (cold) {
    static buffer<uint4> zeros(device().l2_bytes * 5 / 2 / sizeof(uint4) + 1);
    launch(cuvette_timing_prelude, filling_the_device(), on, zeros, cycles);
  } else {
    launch(cuvette_timing_prelude, {}, on, span<uint4>(), cycles);
  }
}

void cuda::launch_epilogue(stream_view on) { launch(cuvette_timing_epilogue, {}, on); }

void cuda::launch_empty_kernel(stream_view on) { launch(empty_kernel, {}, on); }

void backend::fill_pattern(void* to, std::uint64_t pattern, std::size_t bytes, stream_view on) {
  cuvette::launch(fill_kernel, filling_the_device(), on,
                  span(static_cast<unsigned char*>(to), bytes), pattern);
}

std::uint64_t backend::checksum(const void* address, std::size_t bytes, stream_view on) {
  static buffer<unsigned long long> total(1);
  zero_async(total.view(), on);
  cuvette::launch(checksum_kernel, filling_the_device(), on,
                  span(static_cast<const unsigned char*>(address), bytes), total);
  unsigned long long result = 0;
  total.copy_to(span(&result, 1), on);
  return result;
}

}  // namespace cuvette::detail
