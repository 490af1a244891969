#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <vector>

#include "base/hash.hpp"

namespace cuvette::detail {
namespace {

// Slurm and containers confine a process to fewer cores than `hardware_concurrency` reports.
std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

void parallel_for(std::size_t count, function_ref<void(std::size_t, std::size_t)> body) {
  constexpr std::size_t piece = std::size_t{1} << 19;  // of floats, one huge page
  constexpr std::size_t most_threads = 16;             // more only queue for memory
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      body(begin, std::min(begin + piece, count));
    }
  };
  const std::size_t threads = std::min({count / piece, usable_cores(), most_threads});
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
}

void repeat_pattern(void* to, std::uint64_t pattern, std::size_t bytes) {
  auto* words = static_cast<std::uint64_t*>(to);
  parallel_for(bytes / 8, [&](std::size_t begin, std::size_t end) {
    std::fill(words + begin, words + end, pattern);
  });
  if (bytes % 8 != 0) std::memcpy(words + bytes / 8, &pattern, bytes % 8);
}

std::uint64_t host_checksum(const void* address, std::size_t bytes) {
  const auto* data = static_cast<const unsigned char*>(address);
  const std::size_t in_words = bytes / 16 * 16;  // a GPU reads them in pairs
  std::atomic<std::uint64_t> total = 0;
  parallel_for(in_words / 8, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, data + 8 * i, 8);
      sum += random_bits(word, i);
    }
    total += sum;
  });
  for (std::size_t i = in_words; i < bytes; ++i) total += random_bits(data[i], i);
  return total;
}

}  // namespace cuvette::detail
