#pragma once

#include <map>
#include <optional>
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
  barrier_checker(const kernel& code, const geometry& shape)
      : code_(code), shape_(shape), last_site_(shape.block.count()) {}

  void begin_block(std::int64_t block);
  void access(int thread, code_site site);
  void exit_thread(int thread);
  void reach(int thread, code_site site);
  void release();

 private:
  struct visit {
    int thread;
    code_site site;
  };

  const kernel& code_;
  const geometry& shape_;
  std::int64_t block_ = 0;
  std::vector<std::optional<code_site>>
      last_site_;  // of each thread's accesses since the last barrier
  std::optional<visit> first_waiting_;
  std::vector<visit> exits_;
  std::map<code_site, visit> skippers_;  // by their last access, with the barrier that they skipped
};

}  // namespace cuvette::detail::simt
