// Each of these runs once the lanes of its mask have met, and finds what they brought in the warp.

#include <algorithm>

#include "base/text.hpp"
#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

using simt::warp_operation;

/// The result is `d` or `d|p`, and the mask is the last operand.
void emit_meeting(builder& b, handler run, warp_operation kind, type result, value brought,
                  std::initializer_list<value> more = {}) {
  require(b.take("sync"));
  const std::array targets{b.temporary(result), b.temporary(pred)};
  std::vector<value> sources{b.read(b.operands() - 1, b32), brought};
  sources.insert(sources.end(), more);
  const auto parts = b.parts(b.at(0), b.at(0).name == "|" ? 2 : 1);
  instruction& made = b.emit(run, targets, sources);
  made.next = flow::meet;
  made.meeting = kind;
  made.element = brought.its;
  for (std::size_t i = 0; i < parts.size(); ++i) b.assign(parts[i], targets[i]);
}

enum class shuffle_mode : u8 { up, down, butterfly, index };

template <shuffle_mode Mode>
void run_shuffle(context& c, const instruction& in) {
  warp& current = c.own_warp;
  const u32* offsets = c.words<u32>(in.source(2));
  const u32* limits = c.words<u32>(in.source(3));
  alignas(64) std::array<u32, warp_size> sources;
  alignas(64) std::array<u32, warp_size> in_range;
  alignas(64) std::array<u32, warp_size> values;
  for (s32 lane = 0; lane < warp_size; ++lane) {
    const auto offset = static_cast<s32>(offsets[lane] & 31);
    const auto segment = static_cast<s32>(limits[lane] >> 8 & 31);
    const s32 bound = (lane & segment) | (static_cast<s32>(limits[lane] & 31) & ~segment);
    const s32 source = Mode == shuffle_mode::up          ? lane - offset
                       : Mode == shuffle_mode::down      ? lane + offset
                       : Mode == shuffle_mode::butterfly ? lane ^ offset
                                                         : (lane & segment) | (offset & ~segment);
    const bool valid = Mode == shuffle_mode::up ? source >= bound : source <= bound;
    sources[lane] = valid ? source : lane;
    in_range[lane] = to_word(valid);
  }
  u32 present = 0;
  for (int lane = 0; lane < warp_size; ++lane)
    present |=
        ((current.met & current.members[lane]) >> sources[lane] & 1) != 0 ? lane_bits[lane] : 0;
  for (int lane = 0; lane < warp_size; ++lane)
    values[lane] = static_cast<u32>(current.brought[sources[lane]]);

  // Unoptimized code passes values through memory that is the thread's own.
  unsigned undefined = c.mask & ~present;
  if ((undefined != 0 || current.absent) && !c.launch.kernel.code.is_unoptimized()) {
    const int first = std::countr_zero(undefined);
    if (!current.absent)
      current.absent = {c.call.site_of(in), first, static_cast<int>(sources[first])};
    for_each_lane(c.mask, [&](int lane) {
      undefined |= (current.brought_undefined >> sources[lane] & 1) << lane;
    });
    set_undefined(c, in.operands[0], undefined);
  }
  for_each_lane(c.mask & ~present, [&](int lane) { values[lane] = 0; });
  c.blend(in.operands[0], values.data());
  c.blend(in.operands[1], in_range.data());
}

void decode_shuffle(builder& b) {
  using enum shuffle_mode;
  constexpr std::array<handler, 4> modes{run_shuffle<up>, run_shuffle<down>, run_shuffle<butterfly>,
                                         run_shuffle<index>};
  const int mode = b.take_one({"up", "down", "bfly", "idx"});
  require(mode >= 0 && b.take("b32"));
  emit_meeting(b, modes[mode], warp_operation::shuffle, b32, b.read(1, b32),
               {b.read(2, b32), b.read(3, b32)});
}

unsigned lanes_that_brought(const warp& current, u64 wanted) {
  u32 lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane)
    lanes |= current.brought[lane] == wanted ? lane_bits[lane] : 0;
  return lanes;
}

void run_vote(context& c, const instruction& in) {
  const unsigned yes = ~lanes_that_brought(c.own_warp, 0);
  for_each_lane(c.mask, [&](int lane) {
    const unsigned party = c.own_warp.members[lane] & c.own_warp.met;
    const unsigned ballot = yes & party;
    const std::array results{to_word(ballot == party), to_word(ballot != 0),
                             to_word(ballot == 0 || ballot == party), ballot};
    c.set(in.operands[0], lane, results[in.mode]);
  });
}

void decode_vote(builder& b) {
  const int mode = b.take_one({"all", "any", "uni", "ballot"});
  require(mode >= 0 && b.take(mode == 3 ? "b32" : "pred"));
  emit_meeting(b, run_vote, warp_operation::ballot, mode == 3 ? b32 : pred, b.read(1, pred));
  b.last().mode = mode;
}

void run_match(context& c, const instruction& in) {
  const warp& current = c.own_warp;
  for_each_lane(c.mask, [&](int lane) {
    const unsigned party = current.members[lane] & current.met;
    const unsigned alike = lanes_that_brought(current, current.brought[lane]) & party;
    c.set(in.operands[0], lane, in.mode == 0 || alike == party ? alike : 0);
    c.set(in.operands[1], lane, alike == party);
  });
}

void decode_match(builder& b) {
  const int mode = b.take_one({"any", "all"});
  require(mode >= 0);
  emit_meeting(b, run_match, warp_operation::match, b32, b.read(1, b.take_type()));
  b.last().mode = mode;
}

void run_reduction(context& c, const instruction& in) {
  const warp& current = c.own_warp;
  unsigned known = 0;
  u64 total = 0;
  for_each_lane(c.mask, [&](int lane) {
    if (const unsigned party = (current.members[lane] & current.met) | 1U << lane; party != known) {
      known = party;
      total = current.brought[std::countr_zero(party)];
      for_each_lane(party & (party - 1),
                    [&](int other) { total = in.combine(total, current.brought[other], {}); });
    }
    c.set(in.operands[0], lane, static_cast<u32>(total));
  });
}

void decode_redux(builder& b) {
  const type its = b.take_type();
  require(its.is_integer() && its.bits == 32);
  const combination combine = take_combination(b, its);
  emit_meeting(b, run_reduction, warp_operation::add, b32, b.read(1, its));
  b.last().combine = combine;
}

void run_election(context& c, const instruction& in) {
  for_each_lane(c.mask, [&](int lane) {
    const int leader = std::countr_zero(c.own_warp.members[lane] & c.own_warp.met);
    c.set(in.operands[0], lane, leader);
    c.set(in.operands[1], lane, leader == lane);
  });
}

}  // namespace

const char* lacks_lanes(const context& c, const instruction& in) {
  if (c.own_warp.live != all_lanes) {
    fail(c, in, simt::finding_kind::divergent_warp,
         fmt::format(
             "needs all lanes of its warp, but those of mask 0x{:x} have exited, or never were",
             ~c.own_warp.live));
  }
  return c.mask != all_lanes ? "the other lanes of its warp, which must all run the instruction"
                             : nullptr;
}

instruction& make_collective(instruction& made) {
  made.next = flow::await;
  made.awaited = lacks_lanes;
  return made;
}

void order_lanes(const context& c) {
  c.launch.notify([&](simt::observer& watcher) {
    watcher.warp_met({c.own_warp.index, all_lanes}, warp_operation::sync);
  });
}

void add_warp_opcodes(opcode_table& table) {
  table["shfl"] = decode_shuffle;
  table["vote"] = decode_vote;
  table["match"] = decode_match;
  table["redux"] = decode_redux;
  table["elect"] = [](builder& b) {
    emit_meeting(b, run_election, warp_operation::ballot, b32, b.constant(0));
  };
  table["activemask"] = [](builder& b) {
    require(b.take("b32"));
    b.assign(b.compute([](context& c, const instruction& in) { c.fill(in.operands[0], c.mask); },
                       b32, {}));
  };
}

}  // namespace cuvette::detail::ptx
