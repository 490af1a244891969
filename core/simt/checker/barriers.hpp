#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

/// Finds barriers that only some of a block's live threads reach.
///
/// A thread that returns before a barrier is no longer live, and is fine. One that skips a barrier
/// and carries on is not; it gives itself away by running code, past the barrier, that the threads
/// which waited run later too. Code that they also ran on their way to the barrier does not count,
/// since it lies in a loop around that.
class barrier_checker {
 public:
  /// The barriers that have been reported, for all blocks of a launch.
  using site_set = std::set<code_site>;

  barrier_checker(const kernel& code, const geometry& shape, site_set& reported)
      : code_(code), shape_(shape), reported_(reported), last_site_(shape.block.count(), nowhere) {}

  void begin_block(std::int64_t block);
  void access(lane_group threads, code_site site);
  void exit(lane_group threads);
  void reach(lane_group threads, std::optional<barrier_place> place);
  void release();

 private:
  static constexpr code_site nowhere = ~code_site{0};

  struct visit {
    int thread;
    code_site site;
  };

  /// The lanes of each warp.
  using thread_set = std::array<unsigned, 32>;

  bool has_waiter_run(code_site site) const;
  void mark(lane_group threads, code_site site);
  void report(const visit& waiter, const char* verb, function_ref<std::string()> others);

  const kernel& code_;
  const geometry& shape_;
  site_set& reported_;
  std::int64_t block_ = 0;
  std::vector<code_site> last_site_;  // of each thread's accesses since the last barrier
  std::optional<visit> first_waiting_;
  bool is_aligned_ = false;  // the barrier at which that waits
  thread_set waiting_{};
  std::uint64_t interval_ = 0;  // between two barriers; it counts on from block to block
  std::uint64_t first_interval_ = 0;
  std::unordered_map<code_site, std::pair<std::uint64_t, thread_set>> runners_;  // in that interval
  std::vector<visit> exits_;
  std::map<code_site, visit> skippers_;  // by their last access, with the barrier that they skipped
};

}  // namespace cuvette::detail::simt
