#include "device/host_memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/hash.hpp"
#include "base/parallel.hpp"

namespace cuvette::detail::backend {

void repeat_pattern(void* to, std::uint64_t pattern, std::size_t bytes) {
  auto* words = static_cast<std::uint64_t*>(to);
  base::parallel_for(bytes / 8, [&](std::size_t begin, std::size_t end) {
    std::fill(words + begin, words + end, pattern);
  });
  if (bytes % 8 != 0) std::memcpy(words + bytes / 8, &pattern, bytes % 8);
}

std::uint64_t host_checksum(const void* address, std::size_t bytes) {
  const auto* data = static_cast<const unsigned char*>(address);
  const std::size_t in_words = bytes / 16 * 16;  // a GPU reads them in pairs
  std::atomic<std::uint64_t> total = 0;
  base::parallel_for(in_words / 8, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, data + 8 * i, 8);
      sum += base::random_bits(word, i);
    }
    total += sum;
  });
  for (std::size_t i = in_words; i < bytes; ++i) total += base::random_bits(data[i], i);
  return total;
}

}  // namespace cuvette::detail::backend
