#pragma once

#include <string>
#include <vector>

// What the CPU backend sees of a launch, and all that a prediction knows of it. Counts come from a
// sample of blocks, and are scaled to the whole grid.
namespace cuvette::detail::results {

inline constexpr int sector_bytes = 32;  ///< the least that moves between L1 and L2
inline constexpr int burst_bytes = 64;   ///< the least that DRAM delivers
inline constexpr int line_bytes = 128;
inline constexpr int stretch_bytes = 256;     ///< a visit to DRAM for less than this costs extra
inline constexpr int stays_in_l1 = 64 << 10;  ///< a buffer up to this size

/// Reads, writes or atomics on one buffer. A request is one instruction of one warp.
struct traffic {
  double requests = 0;
  double scattered_requests = 0;  ///< whose lanes follow no pattern
  double request_bytes = 0;       ///< that the lanes asked for
  double request_sectors = 0;
  double request_lines = 0;

  // These count a place once for each block, since L1 serves the repeats.
  double bytes = 0;
  double sectors = 0;
  double bursts = 0;
  double lines = 0;
  double stretches = 0;

  double stride = 0;  ///< elements from lane to lane, in the request with the most sectors
};

struct buffer_trace {
  std::string name;
  double size = 0;
  bool holds_doubles = false;
  traffic reads{};
  traffic writes{};
  traffic atomics{};
  double atomic_queue = 0;  ///< atomics that the busiest line has to take one after another
};

struct launch_trace {
  double blocks = 0;   ///< 0 for a copy or fill by the runtime
  double threads = 0;  ///< of a block
  double shared_bytes = 0;

  // The longest chain of waits in a block.
  double memory_rounds = 0;
  double cached_rounds = 0;
  double barriers = 0;
  double shuffles = 0;

  double shared_passes = 0;        ///< through the banks, shuffles included
  double least_shared_passes = 0;  ///< what those would be without conflicts
  std::vector<buffer_trace> buffers{};
};

}  // namespace cuvette::detail::results
