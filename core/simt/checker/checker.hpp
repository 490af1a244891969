#pragma once

#include <deque>
#include <optional>

#include "simt/checker/barriers.hpp"
#include "simt/checker/operations.hpp"
#include "simt/checker/ordering.hpp"
#include "simt/checker/shadow.hpp"
#include "simt/checker/suspects.hpp"
#include "simt/checker/visits.hpp"

namespace cuvette::detail::simt {

/// Finds races, reads of what nothing wrote, divergent barriers, missing proxy fences and uses of a
/// block that is not running, for the log of findings.
class checker final : public observer {
 public:
  checker(const kernel& code, const geometry& shape, bool has_clusters = false);

  /// Call it when the launch has ended, in whatever way.
  void finish();

  void begin_block(std::int64_t block) override;
  void resume_block(std::int64_t block) override;
  void end_block() override;
  void access(const memory_instruction& instruction) override;
  void land(const memory_instruction& copy, std::optional<barrier_key> barrier) override;
  void begin_operation() override { order_.tick(); }
  void signal(barrier_key barrier) override;
  void enqueue(queue_key queue, std::uint32_t group) override;
  void await(lane_group threads, code_site site, queue_key queue, std::uint32_t group) override;
  void fence(lane_group threads, memory_scope scope) override;
  void proxy_fence(lane_group threads, code_site site, memory_space space) override;
  void warp_met(lane_group threads, warp_operation operation) override;
  void reach_barrier(lane_group threads, std::optional<barrier_place> place) override;
  void release_barrier() override;
  void arrive(lane_group threads, barrier_key barrier, memory_order order) override;
  void complete(barrier_key barrier) override { order_.complete(barrier); }
  void pass(lane_group threads, code_site site, barrier_key barrier) override;
  void exit(lane_group threads) override;
  void last_exit(code_site site) override;

 private:
  struct site_form {
    code_site site;
    access_form form;
    unsigned folded_lanes = 0;  ///< whose reads here were left to those of their neighbours
  };

  /// What a resident block has to itself. The next block takes it over, stale stamps and all.
  struct seat {
    std::int64_t block;
    shadow_memory shared;
    barrier_checker barriers;
    moment began = 0;
    operation_log operations{};
  };

  /// An access that is known to be before all that a thread does from now on.
  struct clearance {
    stamp earlier = 0;
    std::int64_t block = 0;
    int thread = 0;
    bool is_fenced = false;  ///< across the proxies, too
  };

  /// A store that races with another, until it is known whether it changed the value.
  struct open_store {
    block_access earlier, later;
    const region* where;
    std::vector<std::byte> before;
  };

  class sweep;

  stamp stamp_of(code_site site, access_form form);
  const site_form& site_of(stamp earlier) const;
  void record(const memory_instruction& instruction);
  void record_landing(const memory_instruction& copy);
  [[gnu::noinline]] void confront(stamp earlier, const memory_instruction& instruction, int lane,
                                  std::uintptr_t address);
  [[gnu::noinline]] void require_proxy_fence(stamp write, const memory_instruction& instruction,
                                             std::uintptr_t address);
  void follow_flags(const memory_instruction& instruction);
  void settle_store();
  seat& seat_of(std::int64_t block);
  deed deed_of(stamp earlier) const;
  bool precedes(stamp earlier, int thread);
  clearance& clearance_of(stamp earlier, int thread);
  std::string lack_between(stamp earlier, const lane_access& later);

  const kernel& code_;
  const geometry& shape_;
  const bool has_clusters_;
  ordering order_;
  visit_checker visits_;
  std::vector<clearance> clearances_;  // a cache
  shadow_memory global_;
  std::deque<seat> seats_;
  seat* seat_ = nullptr;
  barrier_checker::site_set reported_barriers_;
  suspect_list suspects_;
  std::optional<open_store> open_store_;
  std::vector<site_form> sites_;
  std::unordered_map<std::uint64_t, stamp> site_numbers_;
  std::set<const region*> written_inputs_;
  bool has_narrow_atomics_ = false;  // of one block's scope, in global memory
};

}  // namespace cuvette::detail::simt
