#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "simt/regions.hpp"

namespace cuvette::detail::simt {

/// Estimates how often one thread waits for global memory. Loads travel together, as nvcc arranges
/// them, unless a store lies between them, one is the other's index, or a loop has outrun its
/// unrolling.
class load_chain {
 public:
  /// `cached` says that L1 has the data.
  void load(const lane_access& access, const region& from, bool cached) {
    constexpr std::ptrdiff_t unrolling = 4;
    constexpr std::size_t registers = 64;
    if (window_.size() == registers ||
        std::ranges::count(window_, access.site, &pending::site) == unrolling) {
      wait();
    }
    const std::uint64_t index = (access.address - from.address) / access.size;
    int depth = 0;
    for (const pending& earlier : window_) {
      if (earlier.value == index && index != 0) depth = std::max(depth, earlier.depth);
    }
    std::uint32_t value = 0;
    if (from.contents != nullptr && (access.size == 4 || access.size == 8)) {
      std::memcpy(&value, from.contents + (access.address - from.address), sizeof value);
    }
    window_.push_back({access.site, value, depth + (cached ? 0 : 1)});
  }

  /// Nothing later can start before the loads so far have ended.
  void wait() {
    if (window_.empty()) return;
    const int depth = std::ranges::max(window_, {}, &pending::depth).depth;
    memory_rounds += depth;
    cached_rounds += depth == 0 ? 1 : 0;
    window_.clear();
  }

  int memory_rounds = 0;
  int cached_rounds = 0;
  int shuffles = 0;

 private:
  struct pending {
    code_site site;
    std::uint32_t value;
    int depth;
  };

  std::vector<pending> window_;
};

}  // namespace cuvette::detail::simt
