#pragma once

#include <map>
#include <set>
#include <unordered_set>

#include "device/instruments.hpp"
#include "simt/tracer/footprint.hpp"
#include "simt/tracer/load_chain.hpp"

namespace cuvette::detail::cpu {

/// Runs a few blocks from all over a grid, and sums up their accesses.
class tracer final : public observer {
 public:
  /// `result` is complete once the last block has run.
  tracer(const geometry& shape, const backend::trace_options& options, launch_trace& result);

  std::int64_t next_block(std::int64_t last) override;
  void begin_block(std::int64_t block) override;
  void end_block() override;
  void access(const memory_access& access) override;
  void warp_met(int warp, unsigned lanes, warp_operation operation) override;
  void release_barrier() override;

 private:
  struct buffer_counters {
    traffic_counter reads;
    traffic_counter writes;
    traffic_counter atomics;
    std::map<std::uintptr_t, double> atomics_in_line;
    std::map<std::uintptr_t, std::set<std::int64_t>> blocks_in_line;
  };

  void count(const warp_request& request);
  void end_phase();
  void finish();

  const geometry& shape_;
  const backend::trace_options& options_;
  launch_trace& result_;
  address_map addresses_;
  request_collector requests_;
  std::vector<load_chain> chains_;
  std::unordered_set<std::uintptr_t> sectors_in_l1_;
  std::map<const region*, buffer_counters> buffers_;
  std::set<const region*> shared_arrays_;
  std::int64_t sampled_ = 0;
  std::int64_t accesses_ = 0;
  bool in_callback_ = false;
};

}  // namespace cuvette::detail::cpu
