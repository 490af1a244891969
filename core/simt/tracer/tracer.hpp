#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_set>

#include "simt/tracer/footprint.hpp"
#include "simt/tracer/load_chain.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail::simt {

/// Sums up the accesses of a few blocks from all over a grid.
class tracer final : public observer {
 public:
  tracer(kernel& code, const geometry& shape, first_touch before_access);

  /// The block that the executor should run next, until enough have been seen.
  std::optional<std::int64_t> next_block() const;

  /// What the blocks so far did, scaled to the whole grid.
  results::launch_trace result() const;

  void begin_block(std::int64_t block) override;
  void end_block() override;
  void access(const memory_instruction& instruction) override;
  void warp_met(lane_group threads, warp_operation operation) override;
  void release_barrier() override;

 private:
  struct buffer_counters {
    traffic_counter reads;
    traffic_counter writes;
    traffic_counter atomics;
    std::map<std::uintptr_t, double> atomics_in_line;
    std::map<std::uintptr_t, std::set<std::int64_t>> blocks_in_line;
  };

  void follow(const lane_access& access, const region* where);
  void count(const warp_request& request);
  void end_phase();

  kernel& code_;
  const geometry& shape_;
  first_touch before_access_;
  results::launch_trace sums_;  // over the sampled blocks
  request_collector requests_;
  std::vector<load_chain> chains_;
  std::unordered_set<std::uintptr_t> sectors_in_l1_;
  std::map<const region*, buffer_counters> buffers_;
  std::int64_t sampled_ = 0;
  std::int64_t accesses_ = 0;
};

}  // namespace cuvette::detail::simt
