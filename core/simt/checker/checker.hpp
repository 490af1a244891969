#pragma once

#include <deque>
#include <optional>

#include "simt/checker/barriers.hpp"
#include "simt/checker/ordering.hpp"
#include "simt/checker/shadow.hpp"
#include "simt/checker/suspects.hpp"

namespace cuvette::detail::simt {

/// Finds races, reads of what nothing wrote, and divergent barriers, for the log of findings.
class checker final : public observer {
 public:
  checker(const kernel& code, const geometry& shape);

  /// Call it when the launch has ended, in whatever way.
  void finish();

  void begin_block(std::int64_t block) override;
  void resume_block(std::int64_t block) override;
  void end_block() override;
  void access(const memory_instruction& instruction) override;
  void land(const memory_instruction& copy, std::optional<barrier_key> barrier) override;
  void fence(lane_group threads, memory_scope scope) override;
  void warp_met(lane_group threads, warp_operation operation) override;
  void reach_barrier(lane_group threads, std::optional<barrier_place> place) override;
  void release_barrier() override;
  void arrive(lane_group threads, barrier_key barrier) override { order_.arrive(threads, barrier); }
  void complete(barrier_key barrier) override { order_.complete(barrier); }
  void pass(lane_group threads, barrier_key barrier) override { order_.pass(threads, barrier); }
  void exit(lane_group threads) override;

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
  void settle_store();

  const kernel& code_;
  const geometry& shape_;
  ordering order_;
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
