#include "simt/checker/operations.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace cuvette::detail::simt {

void operation_log::note_wait(code_site site, barrier_key barrier, int warp) {
  barrier_waits_[{barrier.id, warp}] = site;
}

void operation_log::note_wait(moment time, code_site site, queue_key queue, std::uint32_t group) {
  queue_waits& waits = queue_waits_[queue];
  waits.first.try_emplace(group, site);
  waits.time = time;
  waits.latest = site;
}

std::string operation_log::lack_of(const kernel& code, moment time, const queued& work) const {
  constexpr std::array names{"cp.async.bulk.wait_group.read", "cp.async.bulk.wait_group",
                             "wgmma.wait_group"};
  const char* wait = names[static_cast<int>(work.queue.kind)];
  const auto found = queue_waits_.find(work.queue);
  if (found == queue_waits_.end() || found->second.time <= time)
    return fmt::format("no {} between them, by the thread that began the first", wait);
  const queue_waits& waits = found->second;
  if (const auto covering = waits.first.lower_bound(work.group); covering != waits.first.end()) {
    return fmt::format(
        "nothing to put the second after the {} at {}, until which the first goes on", wait,
        code.source_line(covering->second).text());
  }
  return fmt::format(
      "no {} between them for the first; the one at {} leaves it pending, or it was not committed",
      wait, code.source_line(waits.latest).text());
}

std::optional<std::string> operation_log::lack(const kernel& code, moment time,
                                               const operation_log& theirs, int warp) const {
  const auto found = std::ranges::lower_bound(operations_, time, {}, &operation::time);
  if (found == operations_.end() || found->time != time) return std::nullopt;
  if (const auto* work = std::get_if<queued>(&found->ends_on)) return lack_of(code, time, *work);

  const auto& barrier = std::get<barrier_key>(found->ends_on);
  if (barrier.where == nullptr) return std::nullopt;
  const std::string name = barrier.where->place(barrier.id, sizeof(std::uint64_t));
  const auto wait = theirs.barrier_waits_.find({barrier.id, warp});
  if (wait == theirs.barrier_waits_.end())
    return fmt::format("no wait for the mbarrier {}, on which the copy completes", name);
  return fmt::format(
      "no wait for the phase of the mbarrier {} in which the copy completes; the wait at {} passed "
      "on an earlier one, so its parity or a count of arrivals or bytes is wrong, or it is not "
      "repeated",
      name, code.source_line(wait->second).text());
}

}  // namespace cuvette::detail::simt
