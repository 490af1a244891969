#pragma once

#include <unordered_map>
#include <unordered_set>

#include "simt/tracer/accounts.hpp"
#include "simt/tracer/load_chain.hpp"
#include "simt/tracer/sample.hpp"

namespace cuvette::detail::simt {

/// How often a site ran in the sampled blocks.
struct site_runs {
  double all = 0;      ///< by warps
  double lanes = 0;    ///< that were active in those
  double longest = 0;  ///< by the warp of each block that had most to do
};

/// Sums up what a few blocks from all over a grid do.
class tracer final : public observer {
 public:
  /// For an executor that runs lanes one by one. Waits are estimated from their accesses.
  tracer(kernel& code, const geometry& shape, const trace_session& session);

  /// For one that runs whole warps, tells of all instructions and knows their statements.
  tracer(kernel& code, const geometry& shape, const trace_session& session, extent cluster,
         function_ref<site_facts(code_site)> facts_of);

  /// The block or cluster that the executor should run next, until enough have been seen.
  std::optional<std::int64_t> next_block();

  /// What the blocks so far did, scaled to the whole grid.
  results::launch_trace result() const;
  const std::vector<site_runs>& runs() const { return runs_; }

  void begin_block(std::int64_t block) override;
  void resume_block(std::int64_t block) override;
  void end_block() override;
  void ran(lane_group threads, code_site first, std::uint32_t count) override;
  void access(const memory_instruction& instruction) override;
  void access_private(const private_access& access) override;
  void signal(barrier_key barrier) override;
  void complete(barrier_key barrier) override;
  void warp_met(lane_group threads, warp_operation operation) override;
  void release_barrier() override;

 private:
  struct running_block {
    int number = 0;  // in the sample
    double work = 0;
    line_history history;
    std::array<std::vector<std::int32_t>, 32> run_changes;  // of each warp, from site to site
    std::vector<std::int64_t> lane_changes;
    std::map<std::uint32_t, int> fills;  // of the mbarriers that bulk copies signal
  };

  const site_facts& facts_of(code_site site);
  void follow_lane(const memory_instruction& instruction);
  void count(warp_request& request);
  void count_latest();
  void count_runs(const running_block& ended);
  void end_phase();
  void spend(double effort);

  kernel& code_;
  const geometry& shape_;
  const trace_session& session_;
  function_ref<site_facts(code_site)> find_facts_;
  std::unordered_map<code_site, site_facts> facts_;
  grid_sample sample_;
  access_accounts accounts_;
  results::launch_trace sums_;  // over the sampled blocks
  std::vector<site_runs> runs_;
  std::map<std::int64_t, running_block> blocks_;
  running_block* current_ = nullptr;
  std::int64_t current_index_ = 0;
  int begun_ = 0;
  double effort_ = 0;
  warp_request latest_;  // to which lanes in another buffer may yet come

  // For single lanes.
  request_collector requests_;
  std::vector<load_chain> chains_;
  std::unordered_set<std::uintptr_t> sectors_in_l1_;
};

}  // namespace cuvette::detail::simt
