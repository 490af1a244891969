#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

/// Finds barriers that only some of a block's live threads reach.
///
/// A thread that returns before a barrier is no longer live, and is fine. One that skips a barrier
/// and carries on is not; it gives itself away by running code, past the barrier, that the threads
/// which waited run later too.
class barrier_checker {
 public:
  /// The barriers that have been reported, for all blocks of a launch.
  using site_set = std::set<code_site>;

  barrier_checker(const kernel& code, const geometry& shape, site_set& reported)
      : code_(code), shape_(shape), reported_(reported), last_site_(shape.block.count(), nowhere) {}

  void begin_block(std::int64_t block);
  void access(lane_group threads, code_site site);
  void exit(lane_group threads);
  void reach(lane_group threads, std::optional<code_site> site);
  void release();

 private:
  static constexpr code_site nowhere = ~code_site{0};

  struct visit {
    int thread;
    code_site site;
  };

  void mark(lane_group threads, code_site site);
  void report(const visit& waiter, const char* verb, function_ref<std::string()> others);

  const kernel& code_;
  const geometry& shape_;
  site_set& reported_;
  std::int64_t block_ = 0;
  std::vector<code_site> last_site_;  // of each thread's accesses since the last barrier
  std::optional<visit> first_waiting_;
  std::vector<visit> exits_;
  std::map<code_site, visit> skippers_;  // by their last access, with the barrier that they skipped
};

}  // namespace cuvette::detail::simt
