#pragma once

#include <cuvette/device.hpp>

#include <charconv>
#include <cstdint>
#include <string>

namespace cuvette::detail::backend {

/// A device, as results files and machine profiles describe it.
struct device_record {
  std::string name{};
  std::string uuid{};
  std::string compute_capability{};
  std::int64_t multiprocessors = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t l2_bytes = 0;
  double clock_ghz = 0;
  double peak_bandwidth = 0;  ///< GB/s

  // What one multiprocessor holds at once.
  std::int64_t resident_threads = 0;
  std::int64_t resident_blocks = 0;
  std::int64_t resident_shared_bytes = 0;

  /// 90 for compute capability 9.0; 0 if that is not known.
  int architecture() const {
    std::string digits = compute_capability;
    std::erase(digits, '.');
    int number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
  }
};

struct identity {
  device_record device;
  std::string driver{};
  std::string runtime{};
};

/// As far as the public properties tell.
inline device_record record_of(const device_properties& known) {
  return {.name = known.name,
          .multiprocessors = known.multiprocessors,
          .l2_bytes = static_cast<std::int64_t>(known.l2_bytes),
          .resident_threads = known.max_threads_per_multiprocessor};
}

}  // namespace cuvette::detail::backend
