#include "simt/checker/ordering.hpp"

#include <algorithm>

namespace cuvette::detail::simt {

bool ordering::precedes(const stamp& earlier, int thread) const {
  const knowledge& known = threads_[thread];
  if (earlier.block == block_) {
    if (earlier.thread == thread || earlier.time <= barrier_) return true;
    const bool weak_read =
        earlier.operation == memory_operation::load && earlier.order == memory_order::weak;
    const lane_times& lanes = weak_read ? known.reads : known.writes;
    if (earlier.thread / 32 == thread / 32 && earlier.time <= lanes[earlier.thread % 32]) {
      return true;
    }
  }
  return earlier.time <= known.horizon && published(earlier, known.horizon);
}

bool ordering::published(const stamp& earlier, std::uint32_t horizon) const {
  const auto found = publications_.find(earlier.block);
  if (found == publications_.end()) return false;
  const auto covers = [&](const publication& each) {
    const std::uint32_t fence = earlier.block == block_ ? each.block_fence : each.device_fence;
    const bool same_warp = earlier.thread / 32 == each.thread / 32;
    return each.time <= horizon && earlier.time <= fence &&
           (earlier.thread == each.thread || earlier.time <= each.barrier ||
            (same_warp && earlier.time <= each.lanes[earlier.thread % 32]));
  };
  return std::any_of(found->second.rbegin(), found->second.rend(), covers);
}

// Lane times left by an earlier block lie before all accesses of this one, and so order nothing.
void ordering::begin_block(std::uint32_t block) {
  block_ = block;
  barrier_ = block_fence_ = device_fence_ = 0;
  ++now_;
  for (knowledge& each : threads_) each.horizon = 0;
}

void ordering::barrier() {
  barrier_ = now_++;
  if (released_.empty()) return;
  const std::uint32_t horizon = std::ranges::max(threads_, {}, &knowledge::horizon).horizon;
  for (knowledge& each : threads_) each.horizon = horizon;
}

void ordering::warp_met(lane_group threads, bool orders_writes) {
  const unsigned lanes = threads.lanes;
  knowledge* first = &threads_[static_cast<std::size_t>(threads.warp) * warp_size];
  knowledge merged;
  for_each_lane(lanes, [&](int lane) {
    merged.horizon = std::max(merged.horizon, first[lane].horizon);
    for_each_lane(~lanes, [&](int absent) {
      merged.reads[absent] = std::max(merged.reads[absent], first[lane].reads[absent]);
      merged.writes[absent] = std::max(merged.writes[absent], first[lane].writes[absent]);
    });
    merged.reads[lane] = merged.writes[lane] = now_;
  });
  for_each_lane(lanes, [&](int lane) {
    first[lane].horizon = merged.horizon;
    first[lane].reads = merged.reads;
    if (orders_writes) first[lane].writes = merged.writes;
    first[lane].changed = now_;
  });
  ++now_;
}

void ordering::fence(memory_scope scope) {
  block_fence_ = now_;
  if (scope == memory_scope::device) device_fence_ = now_;
  ++now_;
}

void ordering::acquire(int thread, std::uintptr_t flag) {
  const auto found = released_.find(flag);
  if (found == released_.end()) return;
  threads_[thread].horizon = std::max(threads_[thread].horizon, found->second);
}

void ordering::release(int thread, std::uintptr_t flag) {
  knowledge& known = threads_[thread];
  if (block_fence_ == 0) return;
  if (std::max({block_fence_, barrier_, known.changed}) > known.published) {
    known.published = now_;
    publications_[block_].push_back(
        {now_, barrier_, block_fence_, device_fence_, thread, known.reads});
  }
  released_[flag] = now_++;
}

}  // namespace cuvette::detail::simt
