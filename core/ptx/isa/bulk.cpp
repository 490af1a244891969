// The copy engine: bulk copies, also of tensors, and the stores that signal an mbarrier. Each moves
// its bytes at once, and the checker is told that they are not there until it has been waited for.

#include <cstring>

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/isa/accesses.hpp"
#include "ptx/isa/mbarrier.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/isa/tensor_maps.hpp"

namespace cuvette::detail::ptx {
namespace {

using simt::byte_range;
using simt::memory_operation;
using simt::memory_order;
using work = simt::queue_key::work;

/// Its sources are the coordinates of a box.
struct bulk_copy : extension {
  state_space from{}, to{};
  bool is_multicast = false;
  std::optional<int> reduction;
  type element = b32;  ///< unless a map tells it
};

/// The instruction's own sources. For a tensor, the global address is that of its map.
enum source_index : u8 { target, origin, size, barrier, block_mask };

/// One lane's copy, in pairs of pieces.
struct transfer {
  std::vector<byte_range> from, to;
  std::vector<byte_range> filled;  ///< all of the target, which may be more than is copied
  u32 bytes = 0;                   ///< for the barrier
  type element;
  std::optional<tensor_map> map{};
};

void require_multiple(const context& c, const instruction& in, u64 amount, u64 unit,
                      const char* what) {
  if (amount % unit == 0) return;
  fail(c, in, simt::finding_kind::misaligned_access,
       fmt::format("makes a bulk copy whose {} must be a multiple of {} bytes, and is {} past one",
                   what, unit, amount % unit));
}

transfer plan_transfer(const context& c, const instruction& in, int lane) {
  const auto& how = static_cast<const bulk_copy&>(*in.more);
  const u64 to = c.get<u64>(in.source(target), lane);
  const u64 from = c.get<u64>(in.source(origin), lane);
  if (how.sources.empty()) {
    const u32 bytes = c.get<u32>(in.source(size), lane);
    require_multiple(c, in, bytes, 16, "size");
    if (bytes == 0) return {};
    require_multiple(c, in, from, 16, "source");
    require_multiple(c, in, to, 16, "destination");
    return {{{from, bytes}}, {{to, bytes}}, {{to, bytes}}, bytes, how.element};
  }
  const bool inwards = how.to == state_space::shared;
  std::vector<s32> corner;
  corner.reserve(how.sources.size());
  for (const slot each : how.sources) corner.push_back(c.get<s32>(each, lane));
  const tensor_map map = read_tensor_map(c, in, inwards ? from : to, corner, inwards);
  require_multiple(c, in, inwards ? to : from, 128, "box in shared memory");
  require_multiple(c, in, corner[0] * map.element().bytes(), 16, "first coordinate");
  auto [global, shared, whole] =
      pieces_of(map, corner, static_cast<u32>(inwards ? to : from), inwards);
  if (inwards)
    return {std::move(global), std::move(shared), std::move(whole),
            map.box_bytes(),   map.element(),     map};
  return {std::move(shared), global, global, map.box_bytes(), map.element(), map};
}

void move_bytes(const transfer& plan, u64 from, u64 to, combination combine,
                simt::memory_space where) {
  const std::size_t unit = plan.element.bytes();
  for (std::size_t i = 0; i < plan.from.size(); ++i) {
    const auto* source = pointer_to<std::byte>(from + plan.from[i].first);
    auto* place = pointer_to<std::byte>(to + plan.to[i].first);
    if (combine == nullptr) std::memmove(place, source, plan.to[i].size);
    for (std::size_t at = 0; combine != nullptr && at < plan.to[i].size; at += unit) {
      std::array<u64, 2> terms{};
      std::memcpy(terms.data(), place + at, unit);
      std::memcpy(&terms[1], source + at, unit);
      terms[0] = combine(terms[0], terms[1], where);
      std::memcpy(place + at, terms.data(), unit);
    }
  }
}

/// Calls `between` once the source has been read.
void carry_out(const context& c, const instruction& in, const transfer& plan,
               function_ref<void()> between) {
  const auto& how = static_cast<const bulk_copy&>(*in.more);
  const combination combine =
      how.reduction ? combination_of(*how.reduction, plan.element) : nullptr;
  if (how.reduction && combine == nullptr)
    fail(c, in, simt::finding_kind::bad_tensor_map, "reduces a type that lacks that operation");
  warp_access from(c, in);
  warp_access to(c, in);
  from.space = how.from;
  from.form = {.order = memory_order::bulk};
  to.space = how.to;
  // cuda::memcpy_async makes one of these if it can, and its caller knows of no proxies.
  from.needs_no_fence = to.needs_no_fence =
      in.in_library && !plan.map && how.from == state_space::global;
  c.launch.notify([](simt::observer& watcher) { watcher.begin_operation(); });
  const std::optional<u64> source = from.locate_pieces(plan.from, plan.element.bytes());
  between();
  const bool loads_box = plan.map && how.to == state_space::shared;
  const std::optional<u64> place = to.locate_pieces(
      plan.filled, plan.element.bytes(),
      plan.map && !loads_box
          ? "; the store of a box writes whole pieces of 16 bytes, even where its tensor ends"
          : "");
  if (place && loads_box) fill_box(*plan.map, plan.filled, *place);
  if (source && place)
    move_bytes(plan, *source, *place, combine,
               plan.map && !plan.map->flushes() ? simt::memory_space::shared : to.form.space);
  if (place && loads_box) convert_box(*plan.map, plan.to, *place);
}

void send_out(const context& c, const instruction& in, const transfer& plan, int lane) {
  const auto enqueue = [&](work kind) {
    c.launch.notify([&](simt::observer& watcher) {
      watcher.enqueue({kind, c.own_warp.index * warp_size + lane},
                      c.own_warp.bulk_groups[lane] + 1);
    });
  };
  carry_out(c, in, plan, [&] { enqueue(work::bulk_reads); });
  enqueue(work::bulk_writes);
}

/// Ends an operation whose bytes went to that shared address.
void signal(const context& c, const instruction& in, u64 address, u64 data, u32 bytes) {
  barrier_use use(c, in, state_space::shared, address);
  if (rank_of(address) != rank_of(data))
    fail(c, in, simt::finding_kind::mbarrier_misuse,
         "sends bytes to one block, and signals another");
  c.launch.notify([&](simt::observer& watcher) { watcher.signal(use.key()); });
  use.deliver(bytes);
}

void bring_in(const context& c, const instruction& in, transfer plan, int lane) {
  const u64 flag = c.get<u64>(in.source(barrier), lane);
  const u64 data = c.get<u64>(in.source(target), lane);
  if (!static_cast<const bulk_copy&>(*in.more).is_multicast) {
    carry_out(c, in, plan, [] {});
    signal(c, in, flag, data, plan.bytes);
    return;
  }
  const u32 mask = c.get<u16>(in.source(block_mask), lane);
  if (const std::size_t blocks = c.own_block.peers->blocks.size(); mask >> blocks != 0) {
    fail(c, in, simt::finding_kind::illegal_address,
         fmt::format("multicasts with the mask 0x{:x}, in a cluster of {}", mask,
                     base::counted(blocks, "block")));
  }
  for_each_lane(mask, [&](u64 rank) {
    const auto there = [&](u64 address) { return (address & offset_bits) | rank << rank_shift; };
    for (auto* pieces : {&plan.to, &plan.filled}) {
      for (byte_range& each : *pieces) each.first = there(each.first);
    }
    carry_out(c, in, plan, [] {});
    signal(c, in, there(flag), there(data), plan.bytes);
  });
}

bool is_same_copy(const context& c, const instruction& in, int lane, int other) {
  const auto agree = [&]<class T>(T, slot which) {
    return c.get<T>(which, lane) == c.get<T>(which, other);
  };
  return agree(u64{}, in.source(target)) && agree(u64{}, in.source(origin)) &&
         agree(u32{}, in.source(size)) &&
         std::ranges::all_of(in.more->sources, [&](slot each) { return agree(u32{}, each); });
}

void run_bulk_copy(context& all, const instruction& in) {
  const auto& how = static_cast<const bulk_copy&>(*in.more);
  const int first = std::countr_zero(all.mask);
  for_each_lane(all.mask, [&](int lane) {
    const context c = only(all, lane);
    if (how.to == state_space::shared) {
      bring_in(c, in, plan_transfer(c, in, lane), lane);
    } else if (lane == first || how.reduction || !is_same_copy(c, in, lane, first)) {
      // The epilogues of CUTLASS let a whole warp make one store, which then counts once.
      send_out(c, in, plan_transfer(c, in, lane), lane);
    }
  });
}

/// For `[map, {x, y}]`: the map's address.
value take_box(builder& b, operand brackets, bulk_copy& how, int rank) {
  require(brackets.kind == operand_kind::address && brackets.parts.size() == 2);
  for (const operand& each : b.parts(brackets.parts[1], rank))
    how.sources.push_back(b.read(each, b32).where);
  brackets.parts.pop_back();
  return whole_address(b, brackets, state_space::generic);
}

void decode_bulk_copy(builder& b, bool reduces) {
  if (b.has("im2col") || b.has("im2col_no_offs"))
    throw unknown_form{"the im2col mode of tensor copies"};
  auto how = std::make_unique<bulk_copy>();
  const int rank = b.take("tensor") ? b.take_one({"1d", "2d", "3d", "4d", "5d"}) + 1 : 0;
  b.take("tile");
  how->to = b.take_space();
  how->from = b.take_space();
  const bool inwards = how->to == state_space::shared;
  require(inwards ? b.take("mbarrier::complete_tx::bytes")
                  : how->from == state_space::shared && b.take("bulk_group"));
  how->is_multicast = b.take("multicast::cluster");
  drop_cache_hints(b);
  if (reduces) {
    how->reduction = take_operation(b);
    if (rank == 0) how->element = b.take_type();
    b.take("noftz");
  }
  const auto address = [&](std::size_t index, state_space space) {
    return rank > 0 && space == state_space::global ? take_box(b, b.at(index), *how, rank)
                                                    : whole_address(b, b.at(index), space);
  };
  const std::size_t next = rank > 0 ? 2 : 3;
  b.emit(run_bulk_copy, {},
         {address(0, how->to), address(1, how->from), rank > 0 ? b.constant(0) : b.read(2, b32),
          inwards ? address(next, state_space::shared) : b.constant(0, b64),
          how->is_multicast ? b.read(next + 1, b32) : b.constant(0)})
      .form = {.operation = reduces ? memory_operation::atomic_reduction : memory_operation::store,
               .order = reduces ? memory_order::relaxed : memory_order::bulk};
  b.extend(std::move(how));
}

/// `mode` is how many groups may stay pending.
template <bool ReadsOnly>
void run_bulk_wait(context& c, const instruction& in) {
  c.launch.notify([&](simt::observer& watcher) {
    for_each_lane(c.mask, [&](int lane) {
      const u32 committed = c.own_warp.bulk_groups[lane];
      const int thread = c.own_warp.index * warp_size + lane;
      for (const work kind : {work::bulk_reads, work::bulk_writes}) {
        if (ReadsOnly && kind == work::bulk_writes) break;
        watcher.await(simt::lane_group::of_thread(thread), c.call.site_of(in), {kind, thread},
                      committed - std::min(committed, in.mode));
      }
    });
  });
}

/// The sources are the address, the barrier's, and the elements.
void run_signalling_store(context& all, const instruction& in) {
  for_each_lane(all.mask, [&](int lane) {
    const context c = only(all, lane);
    const std::size_t unit = in.element.bytes();
    const byte_range whole{c.get<u64>(in.source(0), lane), unit * (in.sources() - 2)};
    require_multiple(c, in, whole.first, whole.size, "destination");
    c.launch.notify([](simt::observer& watcher) { watcher.begin_operation(); });
    const std::optional<u64> place = warp_access(c, in).locate_pieces({&whole, 1}, unit);
    for (int i = 0; place && i + 2 < in.sources(); ++i) {
      auto* bytes = pointer_to<std::byte>(*place + whole.first + i * unit);
      u64 old = 0;
      std::memcpy(&old, bytes, unit);
      const u64 given = c.get_bits(in.source(i + 2), lane, in.element);
      const u64 result = in.combine(old, given, simt::memory_space::shared);
      std::memcpy(bytes, &result, unit);
    }
    signal(c, in, c.get<u64>(in.source(1), lane), whole.first, static_cast<u32>(whole.size));
  });
}

}  // namespace

void decode_bulk(builder& b, bool reduces) {
  if (b.take("commit_group")) {
    b.emit([](context& c, const instruction&) {
      for_each_lane(c.mask, [&](int lane) { ++c.own_warp.bulk_groups[lane]; });
    });
  } else if (b.take("wait_group")) {
    b.emit(b.take("read") ? run_bulk_wait<true> : run_bulk_wait<false>).mode =
        static_cast<u32>(b.number(0));
  } else {
    b.take("prefetch") ? b.ignore_rest() : decode_bulk_copy(b, reduces);
  }
}

void decode_signalling_store(builder& b) {
  const bool reduces = b.name() == "red";
  require(b.take("mbarrier::complete_tx::bytes"));
  b.drop({"weak", "relaxed", "cluster", "shared::cluster"});
  const std::size_t count = 1 << (b.take_one({"v2", "v4"}) + 1);
  const type its = b.take_type();
  // A generic address of shared memory has the other one in its low half.
  std::vector sources{whole_address(b, b.at(0), state_space::shared),
                      whole_address(b, b.at(2), state_space::shared)};
  for (const operand& each : b.parts(b.at(1), count)) sources.push_back(b.read(each, its));
  const combination combine =
      reduces ? take_combination(b, its) : [](u64, u64 given, simt::memory_space) { return given; };
  instruction& made = b.emit(run_signalling_store, {}, sources);
  made.space = state_space::shared;
  made.element = its;
  made.combine = combine;
  made.form = {.operation = reduces ? memory_operation::atomic_reduction : memory_operation::store,
               .order = reduces ? memory_order::relaxed : memory_order::asynchronous};
}

}  // namespace cuvette::detail::ptx
