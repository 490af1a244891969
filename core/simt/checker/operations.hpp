#pragma once

#include <map>
#include <variant>

#include "simt/checker/knowledge.hpp"
#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

/// A block's asynchronous operations and its waits. They decide nothing, but let the report of a
/// race say which wait is missing.
class operation_log {
 public:
  void add(moment time, barrier_key barrier) { operations_.push_back({time, barrier}); }
  void add(moment time, queue_key queue, std::uint32_t group) {
    operations_.push_back({time, queued{queue, group}});
  }

  void note_wait(code_site site, barrier_key barrier, int warp);
  void note_wait(moment time, code_site site, queue_key queue, std::uint32_t group);

  /// What would have put the operation of that time before a warp, whose block has the other log.
  std::optional<std::string> lack(const kernel& code, moment time, const operation_log& theirs,
                                  int warp) const;

 private:
  struct queued {
    queue_key queue;
    std::uint32_t group;
  };
  struct operation {
    moment time;
    std::variant<barrier_key, queued> ends_on;
  };

  struct queue_waits {
    std::map<std::uint32_t, code_site> first;  ///< that covered each group
    moment time = 0;                           ///< of the latest
    code_site latest = 0;
  };

  std::string lack_of(const kernel& code, moment time, const queued& work) const;

  std::vector<operation> operations_;
  std::map<std::pair<std::uint32_t, int>, code_site> barrier_waits_;  // the latest of each warp
  std::map<queue_key, queue_waits> queue_waits_;
};

}  // namespace cuvette::detail::simt
