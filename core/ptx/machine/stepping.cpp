// How a warp goes through its code. Lanes that part form groups. The group in the deepest call and
// at the lowest instruction runs first, so that the others wait where it will join them.

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "ptx/machine/grid.hpp"

namespace cuvette::detail::ptx {
namespace {

/// Leaves a group with only these lanes. The rest go on at another instruction.
void split_off(warp& current, group& lanes, unsigned staying, u32 others_at) {
  if (staying == lanes.lanes) return;
  current.groups.push_back({lanes.call, others_at, lanes.lanes & ~staying});
  lanes.lanes = staying;
}

/// The running lanes whose register is like the first one's.
unsigned like_first(const context& c, slot which, type its) {
  const u64 first = c.get_bits(which, std::countr_zero(c.mask), its);
  unsigned alike = 0;
  for_each_lane(c.mask,
                [&](int lane) { alike |= c.get_bits(which, lane, its) == first ? 1U << lane : 0; });
  return alike;
}

void copy_parameters(frame& to, const std::vector<local_span>& places, frame& from,
                     const std::vector<local_span>& origins, unsigned lanes) {
  const std::size_t to_stride = to.code().local_bytes;
  const std::size_t from_stride = from.code().local_bytes;
  for (std::size_t i = 0; i < std::min(places.size(), origins.size()); ++i) {
    const u32 size = std::min(places[i].size, origins[i].size);
    std::byte* const place = to.local.data() + places[i].offset;
    const std::byte* const origin = from.local.data() + origins[i].offset;
    const auto copy = [&](auto bytes) {
      for_each_lane(lanes, [=](int lane) {
        std::memcpy(place + to_stride * lane, origin + from_stride * lane, bytes);
      });
    };
    // Copies of a known size need no call.
    size == 4   ? copy(std::integral_constant<u32, 4>{})
    : size == 8 ? copy(std::integral_constant<u32, 8>{})
                : copy(size);
  }
}

}  // namespace

void context::blend(slot which, const u32* values) const {
  u32* out = words<u32>(which);
  const unsigned running = mask;
#pragma GCC ivdep
  for (int lane = 0; lane < warp_size; ++lane) {
    const u32 chosen = (running & lane_bits[lane]) != 0 ? ~0U : 0;
    out[lane] = (values[lane] & chosen) | (out[lane] & ~chosen);
  }
}

void context::blend(slot which, const u64* values) const {
  u64* out = words<u64>(which);
  const unsigned running = mask;
#pragma GCC ivdep
  for (int lane = 0; lane < warp_size; ++lane) {
    const u64 chosen = s64{(running & lane_bits[lane]) != 0 ? -1 : 0};
    out[lane] = (values[lane] & chosen) | (out[lane] & ~chosen);
  }
}

context grid::context_of(block& owner, warp& current, const group& lanes) {
  const std::vector<row>& constants = lanes.call->code().constants;
  return {reinterpret_cast<std::byte*>(lanes.call->rows.data()),
          reinterpret_cast<std::byte*>(const_cast<row*>(constants.data() + constants.size())),
          lanes.lanes,
          *lanes.call,
          current,
          owner,
          *this};
}

frame* grid::new_frame(call_path& path, frame* caller, u32 call, unsigned lanes) {
  if (free_frames_.empty())
    free_frames_.push_back(frames_.emplace_back(std::make_unique<frame>()).get());
  frame* made = free_frames_.back();
  free_frames_.pop_back();
  made->path = &path;
  made->caller = caller;
  made->call = call;
  made->depth = caller != nullptr ? caller->depth + 1 : 0;
  made->lanes = lanes;
  made->rows.resize(std::max(made->rows.size(), path.code->rows));
  made->local.resize(std::max(made->local.size(), std::size_t{path.code->local_bytes} * warp_size));
  made->undefined.clear();
  made->products.clear();
  return made;
}

void grid::drop_lanes(frame* call, unsigned lanes) {
  call->lanes &= ~lanes;
  if (call->lanes == 0) free_frames_.push_back(call);
}

void grid::jump(warp& current, group& lanes, u32 target) {
  const bool back = target <= lanes.at;
  lanes.at = target;
  if (!back) return;
  // Any loop may be waiting for another thread, and one that polls most likely is.
  // Lanes that make way let those behind the loop go on alone, which a trace would count twice.
  const int patience = options.traces ? 1 << 16 : 256;
  current.impatience += current.polled ? patience / 2 : 1;
  if (current.impatience >= patience) {
    current.impatience = 0;
    current.spinning_on = current.polled;
    lanes.state = group_state::yielded;
  }
  current.polled.reset();
}

void grid::call(context& c, group& lanes, const instruction& in) {
  const call_site& site = c.call.code().calls[in.offset];
  const function* target = site.callee;
  if (target == nullptr) {
    split_off(c.own_warp, lanes, like_first(c, in.source(0), b64), lanes.at);
    target = options.function_at(c.get<u64>(in.source(0), std::countr_zero(lanes.lanes)));
  }
  constexpr u64 deepest = 2000;
  if (target == nullptr || c.call.depth == deepest) {
    const simt::source_place place = kernel.source_line(lanes.site());
    throw simt::trap(
        place, fmt::format("{} calls {} at {}",
                           name_thread(c.own_block, c.own_warp, std::countr_zero(lanes.lanes)),
                           target == nullptr ? "through a pointer to no device function"
                                             : "so deeply that its stack overflows",
                           place.text()));
  }
  frame* callee = new_frame(kernel.code.callee(*c.call.path, lanes.at, *target), &c.call, lanes.at,
                            lanes.lanes);
  copy_parameters(*callee, callee->code().own.arguments, c.call, site.arguments, lanes.lanes);
  lanes.call = callee;
  lanes.at = 0;
}

void grid::leave(context& c, group& lanes) {
  const unsigned leaving = lanes.lanes;
  if (frame* caller = c.call.caller; caller != nullptr && lanes.next().next == flow::leave) {
    const routine& code = caller->code();
    copy_parameters(*caller, code.calls[code.code[c.call.call].offset].results, c.call,
                    c.call.code().own.results, leaving);
    lanes.call = caller;
    lanes.at = c.call.call + 1;
    drop_lanes(&c.call, leaving);
    return;
  }
  for (frame* call = &c.call; call != nullptr; call = call->caller) drop_lanes(call, leaving);
  warp& current = c.own_warp;
  notify([&](simt::observer& watcher) {
    watcher.exit({current.index, leaving});
    if (current.live == leaving && c.own_block.live_warps == 1) watcher.last_exit(lanes.site());
  });
  current.groups.erase(current.groups.begin() + (&lanes - current.groups.data()));
  current.live &= ~leaving;
  // Nobody waits for lanes that have exited.
  if (c.own_block.peers->is_meeting) settle_cluster_barrier(*c.own_block.peers);
  if (current.live != 0) {
    settle_meetings(c.own_block, current);
    settle_arrivals(c.own_block, current);
    return;
  }
  --c.own_block.live_warps;
  for (int number = 0; number < std::ssize(c.own_block.barriers); ++number) {
    if (c.own_block.barriers[number].arrived > 0) settle_barrier(c.own_block, number);
  }
}

void grid::steer(context& c, group& lanes, const instruction& in) {
  split_off(c.own_warp, lanes, c.mask, lanes.at + 1);
  switch (in.next) {
    case flow::branch:
      jump(c.own_warp, lanes, static_cast<u32>(in.offset));
      break;
    case flow::indexed_branch: {
      split_off(c.own_warp, lanes, like_first(c, in.source(0), b32), lanes.at);
      const std::vector<u32>& table = c.call.code().branch_tables[in.offset];
      const u32 choice = c.get<u32>(in.source(0), std::countr_zero(lanes.lanes));
      if (choice >= table.size()) {
        const simt::source_place place = kernel.source_line(lanes.site());
        throw simt::trap(place, fmt::format("a branch at {} leaves its table", place.text()));
      }
      jump(c.own_warp, lanes, table[choice]);
      break;
    }
    case flow::call:
      call(c, lanes, in);
      break;
    case flow::await:
      await(c, lanes, in);
      break;
    case flow::meet:
      meet(c, lanes, in);
      break;
    case flow::barrier:
      reach_barrier(c, lanes, in);
      break;
    default:
      leave(c, lanes);
  }
}

/// Up to the next instruction that steers, or up to `join`, where another group stands.
void grid::run_group(block& owner, warp& current, std::size_t which, const instruction* join) {
  group& lanes = current.groups[which];
  context c = context_of(owner, current, lanes);
  const unsigned all = lanes.lanes;
  const bool follows = current.absent.has_value() || current.products.is_busy();
  const instruction* const first = &lanes.next();
  const instruction* in = first;
  for (; in != join; ++in) {
    c.mask = all;
    if (in->guard != instruction::unguarded) {
      c.mask &= c.lanes_with(in->guard) ^ (in->guard_negated ? all_lanes : 0);
      if (c.mask == 0) continue;
    }
    if (in->next != flow::next) break;
    if (follows) follow_values(c, *in);
    in->run(c, *in);
  }
  steps_ += in - first + 1;
  if (options.traces) {
    options.watcher->ran({current.index, all}, lanes.site(),
                         static_cast<u32>(in - first) + (in != join ? 1 : 0));
  }
  lanes.at += static_cast<u32>(in - first);
  if (in != join) steer(c, lanes, *in);
}

bool grid::run_warp(block& owner, warp& current) {
  std::vector<group>& groups = current.groups;
  groups.reserve(warp_size);  // so that a split moves none
  for (group& each : groups) {
    if (each.state == group_state::yielded) each.state = group_state::ready;
  }
  while (groups.size() == 1 && groups[0].state == group_state::ready && steps_ < options.budget)
    run_group(owner, current, 0, nullptr);
  const auto rank_of = [&](const group& lanes) {
    return lanes.call->depth == 0 && !options.ranks.empty() ? options.ranks[lanes.at] : lanes.at;
  };
  while (steps_ < options.budget) {
    std::size_t best = groups.size();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (groups[i].state != group_state::ready) continue;
      if (best == groups.size() || std::pair(groups[best].call->depth, rank_of(groups[i])) <
                                       std::pair(groups[i].call->depth, rank_of(groups[best]))) {
        best = i;
      }
    }
    if (best == groups.size()) break;
    const instruction* join = nullptr;
    for (std::size_t i = groups.size(); i-- > 0;) {
      if (i == best || groups[i].call != groups[best].call || groups[i].state != group_state::ready)
        continue;
      if (groups[i].at == groups[best].at) {
        groups[best].lanes |= groups[i].lanes;
        groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(i));
      } else if (groups[i].at > groups[best].at && (join == nullptr || &groups[i].next() < join)) {
        join = &groups[i].next();
      }
    }
    run_group(owner, current, best, join);
  }
  return std::ranges::count(groups, group_state::yielded, &group::state) > 0;
}

}  // namespace cuvette::detail::ptx
