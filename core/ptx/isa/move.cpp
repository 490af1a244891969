#include <algorithm>

#include "ptx/code/addresses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/grid.hpp"

namespace cuvette::detail::ptx {
namespace {

/// `mov.b64 {low, high}, x`, the other way round, and the same with 32 and 128 bits.
void decode_packing(builder& b, type its) {
  const bool unpacks = b.at(0).kind == operand_kind::vector && its.bits <= 64;
  const std::vector<operand>& parts = b.at(unpacks ? 0 : 1).parts;
  require(parts.size() == 2 || parts.size() == 4);
  const type of_part{type_kind::bits, static_cast<u8>(its.bits / parts.size())};
  if (its.bits == 128) {
    for (std::size_t i = 0; i < 2; ++i)
      b.assign(b.parts(b.at(0), 2)[i], b.read(b.parts(b.at(1), 2)[i], b64));
    return;
  }
  with_word(its, [&]<class T>(T) {
    value whole = unpacks ? b.read(1, its) : b.constant(0, its);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const value shift = b.constant(i * of_part.bits);
      if (unpacks) {
        b.assign(parts[i],
                 b.compute([](T x, u32 n) { return static_cast<u32>(x >> n); }, whole, shift));
      } else {
        whole =
            b.compute([](T x, u32 part, u32 ones, u32 n) { return x | T{part & ones} << n; }, whole,
                      b.read(parts[i], of_part), b.constant((u64{1} << of_part.bits) - 1), shift);
      }
    }
    if (!unpacks) b.assign(whole);
  });
}

void decode_mov(builder& b) {
  const type its = b.take_type();
  if (b.at(0).parts.size() > 1 || b.at(1).parts.size() > 1) {
    decode_packing(b, its);
  } else {
    b.assign(b.read(1, its));
  }
}

void decode_cvta(builder& b) {
  const bool to_space = b.take("to");
  const state_space space = b.take_space();
  require(space != state_space::generic && b.take("u64"));
  value address = b.read(1, b64);
  if (space == state_space::shared && !to_space) {
    address = b.compute([](u64 x) { return (x & UINT32_MAX) + shared_window; }, address);
  } else if (window_of(space) != 0) {
    address = b.compute([](u64 x, u64 y) { return x + y; }, address,
                        b.constant(to_space ? 0 - window_of(space) : window_of(space), b64));
  }
  b.assign(address);
}

void decode_isspacep(builder& b) {
  const bool of_cluster = b.has("shared::cluster");
  const state_space space = b.take_space();
  if (of_cluster) {
    b.define([](u64 x) { return is_shared(x); });
  } else if (space == state_space::shared) {
    b.assign(b.compute([](u64 x, u32 own) { return is_shared(x) && rank_of(x) == own; },
                       b.read(1, b64), read_special_register(b, "%cluster_ctarank")));
  } else if (space == state_space::local) {
    b.define([](u64 x) { return is_local(x); });
  } else if (space == state_space::global) {
    b.define([](u64 x) { return !is_shared(x) && !is_local(x); });
  } else {
    require(space == state_space::constant);
    b.define([](u64 x) {
      const allocation* owner = device_memory::instance().find(x);
      return owner != nullptr && owner->is_constant;
    });
  }
}

u64 side_of(extent size, u32 axis) { return axis == 0 ? size.x : axis == 1 ? size.y : size.z; }

u64 cluster_side(const context& c, u32 axis) { return side_of(c.launch.options.cluster, axis); }

/// Each look at it moves it on, so that a wait for some time ends. For a warp that has long polled
/// in vain, as libcu++ does between naps, it races through hours, past any timeout, and then stands
/// still, so that the wait can be seen to be endless.
u64 read_clock(const context& c, u32 /*axis*/) {
  constexpr u64 patience = 4096;
  constexpr u64 doublings = 34;
  warp& own = c.own_warp;
  const bool is_idle = std::exchange(own.idle_since, c.launch.changes) == c.launch.changes;
  own.idle_looks = is_idle && own.spinning_on ? own.idle_looks + 1 : 0;
  const u64 beyond = std::max(own.idle_looks, patience) - patience;
  own.stops_clock = beyond >= doublings;
  return c.launch.clock += own.stops_clock ? 0 : u64{1024} << beyond;
}

struct uniform_register {
  std::string_view name;
  u64 (*read)(const context&, u32 axis);
  type its = b32;
};

constexpr uniform_register uniform_registers[]{
    {"%ntid", [](const context& c, u32 axis) { return side_of(c.launch.shape.block, axis); }},
    {"%nctaid", [](const context& c, u32 axis) { return side_of(c.launch.shape.grid, axis); }},
    {"%ctaid", [](const context& c, u32 axis) -> u64 { return c.own_block.coordinates[axis]; }},
    {"%cluster_nctaid", cluster_side},
    {"%nclusterid",
     [](const context& c, u32 axis) {
       return side_of(c.launch.shape.grid, axis) / cluster_side(c, axis);
     }},
    {"%clusterid", [](const context& c,
                      u32 axis) { return c.own_block.coordinates[axis] / cluster_side(c, axis); }},
    {"%cluster_ctaid",
     [](const context& c, u32 axis) {
       return c.own_block.coordinates[axis] % cluster_side(c, axis);
     }},
    {"%cluster_ctarank", [](const context& c, u32) -> u64 { return c.own_block.rank; }},
    {"%cluster_nctarank",
     [](const context& c, u32) -> u64 { return c.own_block.peers->blocks.size(); }},
    {"%is_explicit_cluster",
     [](const context& c, u32) -> u64 { return to_word(c.launch.options.has_explicit_clusters); },
     pred},
    {"%warpid", [](const context& c, u32) -> u64 { return c.own_warp.index; }},
    {"%smid",
     [](const context& c, u32) -> u64 {
       return c.own_block.index % c.launch.options.multiprocessors;
     }},
    {"%nsmid", [](const context& c, u32) -> u64 { return c.launch.options.multiprocessors; }},
    {"%clock", read_clock},
    {"%clock64", read_clock, b64},
    {"%globaltimer", read_clock, b64},
    {"%globaltimer_lo", read_clock},
    {"%clock_hi", [](const context& c, u32) { return c.launch.clock >> 32; }},
    {"%globaltimer_hi", [](const context& c, u32) { return c.launch.clock >> 32; }},
    {"%dynamic_smem_size",
     [](const context& c, u32) -> u64 { return c.launch.shape.shared_bytes; }},
    {"%total_smem_size",
     [](const context& c, u32) -> u64 {
       return c.launch.shape.shared_bytes + c.launch.kernel.code.static_shared_bytes();
     }},
    // Cooperative groups find the grid's barrier through these.
    {"%envreg1", [](const context& c, u32) { return c.launch.options.workspace >> 32; }},
    {"%envreg2", [](const context& c, u32) { return c.launch.options.workspace; }}};

template <class Word>
void read_uniform(context& c, const instruction& in) {
  c.fill(in.operands[0], static_cast<Word>(uniform_registers[in.offset].read(c, in.mode)));
}

constexpr std::pair<std::string_view, u32> fixed_registers[]{{"%nwarpid", 64},
                                                             {"%gridid", 1},
                                                             {"%reserved_smem_offset_begin", 0},
                                                             {"%reserved_smem_offset_0", 0},
                                                             {"%reserved_smem_offset_1", 0},
                                                             {"%reserved_smem_offset_end", 1024},
                                                             {"%reserved_smem_offset_cap", 1024}};

void read_lane(context& c, const instruction& in) {
  std::array<u32, warp_size> values{};
  for (int lane = 0; lane < warp_size; ++lane) {
    const u32 own = lane_bits[lane];
    values[lane] = std::array<u32, 6>{static_cast<u32>(lane), own,       own - 1, own | (own - 1),
                                      ~(own | (own - 1)),     ~(own - 1)}[in.mode];
  }
  c.blend(in.operands[0], values.data());
}

}  // namespace

value read_special_register(builder& b, std::string_view name) {
  u32 axis = 0;
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
    axis = static_cast<u32>(name.back() - 'x');
    require(axis < 3 && dot == name.size() - 2);
    name.remove_suffix(2);
  }
  const auto emit = [&](handler run, u32 mode, type its = b32) {
    const value made = b.compute(run, its, {});
    b.last().mode = mode;
    return made;
  };
  if (name == "%tid") {
    return emit(
        [](context& c, const instruction& in) {
          c.blend(in.operands[0], c.launch.thread_indices[c.own_warp.index][in.mode].words.data());
        },
        axis);
  }
  constexpr std::array<std::string_view, 6> by_lane{"%laneid",      "%lanemask_eq", "%lanemask_lt",
                                                    "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};
  if (const auto* found = std::ranges::find(by_lane, name); found != by_lane.end())
    return emit(read_lane, static_cast<u32>(found - by_lane.begin()));
  for (const auto& [known, content] : fixed_registers) {
    if (known == name) return b.constant(content);
  }
  const auto* found = std::ranges::find(uniform_registers, name, &uniform_register::name);
  require(found != std::end(uniform_registers));
  const value made =
      emit(found->its == b64 ? read_uniform<u64> : read_uniform<u32>, axis, found->its);
  b.last().offset = found - uniform_registers;
  return made;
}

void take_local_address(context& c, const instruction& in) {
  c.fill(in.operands[0], in.offset + (c.call.depth << 32));
}

void take_shared_address(context& c, const instruction& in) {
  c.fill(in.operands[0], static_cast<u32>(in.offset) + (c.own_block.rank << rank_shift));
}

void add_move_opcodes(opcode_table& table) {
  table["mov"] = decode_mov;
  table["cvta"] = decode_cvta;
  table["isspacep"] = decode_isspacep;
}

}  // namespace cuvette::detail::ptx
