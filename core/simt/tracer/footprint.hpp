#pragma once

#include <unordered_map>

#include "results/launch_trace.hpp"
#include "simt/tracer/requests.hpp"

namespace cuvette::detail::simt {

/// Adds up one kind of request on one buffer.
class traffic_counter {
 public:
  void add(const warp_request& request);
  void end_block();
  results::traffic scaled(double factor) const;

 private:
  results::traffic total_;
  std::size_t most_sectors_ = 0;
  std::unordered_map<std::uintptr_t, std::uint32_t> bytes_in_sector_;  // this block's, a bit each
};

struct bank_passes {
  int taken;
  int least;
};

/// How many passes through the 32 banks of shared memory a request takes.
bank_passes count_bank_passes(const warp_request& request);

}  // namespace cuvette::detail::simt
