#pragma once

#include <set>

#include "model/occupancy.hpp"

// What passes from L1 to L2, and from there to DRAM.
namespace cuvette::detail::model {

/// The names of the buffers that are in L2 when a launch starts, as far as it can hold them.
struct cache_state {
  bool is_warm = false;  ///< with all of them
  std::set<std::string> holds{};
};

struct access_flow {
  double l2_bytes = 0;
  double repeated_l2_bytes = 0;  ///< of those, for what its block has had before
  double dram_read = 0, dram_written = 0;
  double repeated_dram_bytes = 0;
  double l2_ns = 0;  ///< of the whole GPU's L2
  double seeking_ns = 0;
  double waits_for_l2 = 0;    ///< the share of its requests that L1 cannot serve
  double waits_for_dram = 0;  ///< the share of those that L2 cannot either
};

struct memory_flow {
  std::vector<access_flow> accesses;  ///< as in the trace
  double l2_bytes = 0;
  double dram_read = 0, dram_written = 0;
  double l2_ns = 0, dram_ns = 0;
};

memory_flow follow_memory(const machine& profile, const results::launch_trace& launch,
                          const residency& resident, const cache_state& cache);

/// For streaming these bytes.
double dram_time(const machine& profile, double read, double written);

/// Of these written bytes, those that have not left L2 when a launch ends.
double left_in_l2(const machine& profile, double written);

}  // namespace cuvette::detail::model
