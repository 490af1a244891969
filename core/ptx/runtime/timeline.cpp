#include "ptx/runtime/timeline.hpp"

#include <algorithm>
#include <cstdio>

#include "base/text.hpp"

namespace cuvette::detail::ptx {
namespace {

bool has_passed(const stream_clock& clock, u64 queue, u64 tick) {
  const auto found = clock.find(queue);
  return found != clock.end() && found->second >= tick;
}

}  // namespace

std::shared_ptr<work_queue> timeline::new_queue(bool blocks) {
  return std::make_shared<work_queue>(++queues_, blocks);
}

void timeline::join(stream_clock& into, const stream_clock& other) const {
  for (const auto& [queue, tick] : other) into[queue] = std::max(into[queue], tick);
  // Streams come and go, and only what is pending can race.
  const u64 oldest = pending_.empty() ? ticks_ + 1 : pending_.front().tick;
  std::erase_if(into, [&](const auto& each) { return each.second < oldest; });
}

void timeline::wait_in(work_queue& queue, const stream_clock& point) {
  join(queue.clock, point);
  if (queue.blocks) join(of_blocking_, queue.clock);
}

const stream_clock& timeline::mark(work_queue& queue) {
  if (&queue == &default_queue) {
    join(queue.clock, of_blocking_);
  } else if (queue.blocks) {
    join(queue.clock, default_queue.clock);
  }
  return queue.clock;
}

void timeline::report_race(const record& earlier, const record& later) {
  constexpr std::array verbs{"reads", "writes", "updates"};
  for (const auto& [serial, mine] : later.touched.parts) {
    const auto theirs = earlier.touched.parts.find(serial);
    const allocation* owner = device_memory::instance().find(mine.address);
    if (theirs == earlier.touched.parts.end() || owner == nullptr) continue;
    for (int pair = 0; pair < footprint::uses * footprint::uses; ++pair) {
      const int first = pair / footprint::uses;
      const int second = pair % footprint::uses;
      if (first == second && first != footprint::writes) continue;
      const auto offset = theirs->second.bytes[first].first_in_common(mine.bytes[second]);
      if (!offset) continue;
      if (!is_new(later.trace)) return;
      const auto text = [&](const record& each, const simt::source_place& place, int use) {
        return fmt::format(
            "{}{} {} it on {}", each.label, at_line(place), verbs[use],
            each.queue == 0 ? "the default stream" : fmt::format("stream {}", each.queue));
      };
      const simt::source_place place = later.trace.line();
      const simt::source_place other = earlier.trace.line();
      simt::finding_log::instance().add(
          simt::finding_kind::stream_race, place,
          fmt::format("race between streams on {}: {}, and {}, with nothing to order them",
                      owner->where.place(mine.address + *offset, 0), text(earlier, other, first),
                      text(later, place, second)),
          simt::severity::fault, other);
      return;
    }
  }
}

bool timeline::is_new(const host_trace& trace) {
  return reported_.emplace(simt::finding_log::instance().round(), trace.returns).second;
}

void timeline::run(work_queue& queue, const operation& what) {
  watch_host();
  mark(queue);
  record made{queue.number, ++ticks_, what.label, what.trace, {}};
  open_pages();
  what.work(what, checks_launches() ? &made.touched : nullptr);
  for (const record& each : pending_) {
    if (!has_passed(queue.clock, each.queue, each.tick)) report_race(each, made);
  }
  if (!made.touched.parts.empty()) {
    // Each has a bit for every byte that it touched, so a long queue keeps only its latest.
    constexpr std::ptrdiff_t most_of_a_queue = 32;
    if (std::ranges::count(pending_, queue.number, &record::queue) == most_of_a_queue)
      pending_.erase(std::ranges::find(pending_, queue.number, &record::queue));
    made.pages = pages_of(made.touched);
    pending_.push_back(std::move(made));
    wait_in(queue, {{queue.number, ticks_}});
  }
  close_pages();
}

void timeline::wait_for(const stream_clock& point) {
  open_pages();
  std::erase_if(pending_,
                [&](const record& each) { return has_passed(point, each.queue, each.tick); });
  close_pages();
  if (printed.empty()) return;
  static_cast<void>(std::fwrite(printed.data(), 1, printed.size(), stdout));
  printed.clear();
}

void timeline::wait_for_all() {
  stream_clock all;
  for (const record& each : pending_) all[each.queue] = each.tick;
  wait_for(all);
}

}  // namespace cuvette::detail::ptx
