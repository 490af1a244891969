// Lanes that wait for their warp, and warps that wait for their block or their cluster.

#include <algorithm>

#include "base/text.hpp"
#include "ptx/machine/grid.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {
namespace {

unsigned lanes_in(const warp& current, const auto& is_wanted) {
  unsigned lanes = 0;
  for (const group& each : current.groups) lanes |= is_wanted(each) ? each.lanes : 0;
  return lanes;
}

/// Tells of each set of lanes that met on its own, such as the tiles of a warp.
void tell_of_meetings(const grid& launch, const warp& current, unsigned lanes,
                      const instruction& in) {
  launch.notify([&](simt::observer& watcher) {
    while (lanes != 0) {
      const unsigned party =
          (current.members[std::countr_zero(lanes)] & current.met) | (lanes & -lanes);
      watcher.warp_met({current.index, party}, in.meeting);
      lanes &= ~party;
    }
  });
}

}  // namespace

void grid::resume(block& owner, warp& current, group& lanes) {
  context c = context_of(owner, current, lanes);
  const instruction& in = lanes.next();
  for (int i = 0; current.absent && i < in.targets; ++i) set_undefined(c, in.operands[i], 0);
  if (current.products.is_busy()) follow_products(c, in);
  if (in.run != nullptr) in.run(c, in);
  ++lanes.at;
  lanes.state = group_state::ready;
}

void grid::await(context& c, group& lanes, const instruction& in) {
  if (const char* lack = in.awaited(c, in)) {
    c.own_warp.spinning_on = {lanes.site(), nullptr, 0, lack};
    lanes.state = group_state::yielded;
    return;
  }
  follow_values(c, in);
  in.run(c, in);
  ++lanes.at;
}

void grid::arrive_in_cluster(const context& c, simt::memory_order order) {
  cluster& all = *c.own_block.peers;
  notify([&](simt::observer& watcher) {
    watcher.arrive({c.own_warp.index, c.mask}, all.barrier(), order);
  });
  c.own_warp.arrived_in_cluster |= c.mask;
  c.own_warp.held_by_cluster |= c.mask;
  all.is_meeting = true;
  settle_cluster_barrier(all);
}

void grid::settle_cluster_barrier(cluster& all) {
  for (const block& each : all.blocks) {
    for (const warp& one : each.warps) {
      if ((one.live & ~one.held_by_cluster) != 0) return;
    }
  }
  for (block& each : all.blocks) {
    for (warp& one : each.warps) one.held_by_cluster = 0;
  }
  all.is_meeting = false;
  ++changes;
  notify([&](simt::observer& watcher) { watcher.complete(all.barrier()); });
}

// The sources of a meeting are the mask of its members, and what each lane brings.
void grid::meet(context& c, group& lanes, const instruction& in) {
  warp& current = c.own_warp;
  const u32* masks = c.words<u32>(in.source(0));
  const unsigned here = c.mask;
  u32 named = 0;
  u32 in_own_mask = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    const u32 chosen = (here & lane_bits[lane]) != 0 ? ~0U : 0;
    named |= masks[lane] & chosen;
    in_own_mask |= masks[lane] & lane_bits[lane];
    current.members[lane] = (masks[lane] & chosen) | (current.members[lane] & ~chosen);
  }
  if (here == all_lanes && in.element.bits <= 32) {
    std::copy_n(c.words<u32>(in.source(1)), warp_size, current.brought.begin());
  } else {
    for_each_lane(here, [&](int lane) {
      current.brought[lane] = c.get_bits(in.source(1), lane, in.element);
    });
  }
  current.brought_undefined = (current.brought_undefined & ~here) |
                              (current.absent ? undefined_lanes(c.call, in.source(1)) & here : 0);

  if (const unsigned outside = here & ~in_own_mask;
      outside != 0 && is_first_finding(lanes.site())) {
    const int lane = std::countr_zero(outside);
    const simt::source_place place = kernel.source_line(lanes.site());
    simt::finding_log::instance().add(
        simt::finding_kind::wrong_warp_mask, place,
        fmt::format("wrong warp mask: {} is lane {}, which mask 0x{:x} at {} leaves out",
                    name_thread(c.own_block, current, lane), lane, masks[lane], place.text()));
  }
  if ((named & current.live & ~here) == 0) {
    current.met = here;
    tell_of_meetings(*this, current, here, in);
    resume(c.own_block, current, lanes);
  } else {
    lanes.state = group_state::meeting;
    settle_meetings(c.own_block, current);
  }
}

// Lanes may meet from different places, if they do the same there.
void grid::settle_meetings(block& owner, warp& current) {
  for (unsigned open =
           lanes_in(current, [](auto& each) { return each.state == group_state::meeting; });
       open != 0;) {
    const int first = std::countr_zero(open);
    const instruction& in = std::ranges::find_if(current.groups, [&](auto& each) {
                              return (each.lanes >> first & 1) != 0;
                            })->next();
    unsigned party = lanes_in(current, [&](const group& each) {
      return each.state == group_state::meeting && each.next().run == in.run;
    });
    for_each_lane(party, [&](int lane) {
      if (current.members[lane] != current.members[first]) party &= ~(1U << lane);
    });
    open &= ~party;
    if ((current.members[first] & current.live & ~party) != 0) continue;
    current.met = party;
    tell_of_meetings(*this, current, party, in);
    for (std::size_t i = current.groups.size(); i-- > 0;) {
      group& each = current.groups[i];
      if ((each.lanes & party) == 0) continue;
      if ((each.lanes & ~party) != 0) current.groups.emplace_back(each).lanes &= ~party;
      each.lanes &= party;
      resume(owner, current, each);
    }
  }
}

// The sources of a barrier are its number, its count of threads or 0, and each lane's vote.
void grid::reach_barrier(context& c, group& lanes, const instruction& in) {
  const int first = std::countr_zero(c.mask);
  const u32 number = c.get<u32>(in.source(0), first);
  const u32 count = c.get<u32>(in.source(1), first);
  if (number >= c.own_block.barriers.size() || count % warp_size != 0 || count > 1024) {
    const simt::source_place place = kernel.source_line(lanes.site());
    throw simt::trap(place, fmt::format("there is no barrier {} of {} threads, at {}", number,
                                        count, place.text()));
  }
  block_barrier& barrier = c.own_block.barriers[number];
  barrier.expected = static_cast<int>(count / warp_size);
  if (in.targets > 0) {
    barrier.threads += std::popcount(c.mask);
    barrier.votes += std::popcount(c.mask & c.lanes_with(in.source(2)));
  }
  notify([&](simt::observer& watcher) {
    const simt::lane_group threads{c.own_warp.index, c.mask};
    const auto mode = static_cast<barrier_mode>(in.mode);
    // The second is how cooperative groups synchronize a block.
    std::optional<simt::barrier_place> place;
    if (mode == barrier_mode::syncthreads ||
        (mode == barrier_mode::sync && count == 0 && in.in_library))
      place = {lanes.site(), mode == barrier_mode::syncthreads};
    watcher.reach_barrier(threads, place);
    if (count != 0) watcher.arrive(threads, {number}, simt::memory_order::release);
  });
  lanes.state = group_state::arriving;
  lanes.barrier = static_cast<u8>(number);
  settle_arrivals(c.own_block, c.own_warp);
}

// A warp counts as a whole, once all of its live lanes are there.
void grid::settle_arrivals(block& owner, warp& current) {
  const int number = current.groups.front().barrier;
  const auto is_there = [&](const group& each) {
    return each.state == group_state::arriving && each.barrier == number;
  };
  if (!std::ranges::all_of(current.groups, is_there)) return;
  for (group& each : current.groups) {
    each.state = group_state::waiting;
    if (static_cast<barrier_mode>(each.next().mode) == barrier_mode::arrive)
      resume(owner, current, each);
  }
  ++owner.barriers[number].arrived;
  settle_barrier(owner, number);
}

void grid::settle_barrier(block& owner, int number) {
  block_barrier& barrier = owner.barriers[number];
  if (barrier.arrived < (barrier.expected != 0 ? barrier.expected : owner.live_warps)) return;
  owner.released = std::exchange(barrier, {});
  const auto waits = [&](const group& each) {
    return each.state == group_state::waiting && each.barrier == number;
  };
  notify([&](simt::observer& watcher) {
    const auto waits_whole = [&](const warp& each) {
      return each.live != 0 && lanes_in(each, waits) == each.live;
    };
    if (owner.released.expected == 0 || std::ranges::all_of(owner.warps, waits_whole)) {
      watcher.release_barrier();
      return;
    }
    const simt::barrier_key key{static_cast<u32>(number)};
    watcher.complete(key);
    for (const warp& each : owner.warps) watcher.pass({each.index, lanes_in(each, waits)}, 0, key);
  });
  for (warp& each : owner.warps) {
    for (group& lanes : each.groups) {
      if (waits(lanes)) resume(owner, each, lanes);
    }
  }
}

}  // namespace cuvette::detail::ptx
