// `cp.async`. A copy moves its bytes at once, and the checker is told that they are not there until
// it has been waited for.

#include <cstring>

#include "ptx/isa/accesses.hpp"
#include "ptx/isa/mbarrier.hpp"
#include "ptx/isa/opcodes.hpp"

namespace cuvette::detail::ptx {
namespace {

using simt::memory_operation;
using simt::memory_order;

void enqueue(const context& c, const instruction& in, const warp_access& side, std::size_t size) {
  if (!c.launch.options.checks || side.lanes == 0 || side.where == nullptr) return;
  copy_queue& queue = c.own_warp.copies;
  queue.copies.push_back({c.call.site_of(in), side.form, size, side.lanes, side.addresses,
                          side.where, queue.committed});
}

/// Lands the copies of the running lanes that are `due(copy, lane)`.
void land(const context& c, const auto& due, std::optional<simt::barrier_key> barrier = {}) {
  std::erase_if(c.own_warp.copies.copies, [&](pending_copy& each) {
    unsigned lanes = 0;
    for_each_lane(each.lanes & c.mask,
                  [&](int lane) { lanes |= due(each, lane) ? 1U << lane : 0; });
    if (lanes != 0) {
      c.launch.options.watcher->land(
          {{c.own_warp.index, lanes}, each.site, each.form, each.size, each.addresses, *each.where},
          barrier);
    }
    each.lanes &= ~lanes;
    return each.lanes == 0;
  });
}

/// `mode` is how many groups may stay pending.
void run_wait(context& c, const instruction& in) {
  land(c, [&](const pending_copy& each, int lane) {
    return c.own_warp.copies.committed[lane] - each.group[lane] > in.mode;
  });
}

void run_commit(context& c, const instruction& /*in*/) {
  for_each_lane(c.mask, [&](int lane) { ++c.own_warp.copies.committed[lane]; });
}

/// The sources are the two addresses, and how many bytes are read. The rest is filled with zeros.
void run_copy(context& c, const instruction& in) {
  warp_access to(c, in, in.source(0), in.offset);
  to.locate(in.mode, in.mode);
  enqueue(c, in, to, in.mode);
  for (unsigned open = to.lanes; open != 0;) {
    const u32 size = c.get<u32>(in.source(2), std::countr_zero(open));
    if (size > in.mode)
      crash(c, in, std::countr_zero(open), "copies from more bytes than it copies to");
    warp_access from(c, in);
    from.space = state_space::global;
    from.form = {.order = memory_order::asynchronous};
    from.lanes = 0;
    for_each_lane(open, [&](int lane) {
      from.lanes |= c.get<u32>(in.source(2), lane) == size ? 1U << lane : 0;
      std::memset(to.bytes[lane], 0, in.mode);
    });
    open &= ~from.lanes;
    if (size == 0) continue;
    std::copy_n(c.words<u64>(in.source(1)), warp_size, from.addresses.begin());
    from.locate(size, in.mode);
    enqueue(c, in, from, size);
    for_each_lane(from.lanes,
                  [&](int lane) { std::memcpy(to.bytes[lane], from.bytes[lane], size); });
  }
}

void decode_plain_copy(builder& b) {
  require(b.take_space() == state_space::shared && b.take_space() == state_space::global);
  const std::size_t given = b.operands() - (b.has("L2::cache_hint") ? 1 : 0);
  drop_cache_hints(b);
  const u64 size = b.number(2);
  require(size == 4 || size == 8 || size == 16);
  value filled = b.constant(size);
  if (given > 3) {
    filled = b.is_predicate(b.at(3))
                 ? b.compute([](bool ignores, u32 n) { return ignores ? 0 : n; }, b.read(3, pred),
                             filled)
                 : b.read(3, b32);
  }
  instruction& made = emit_access(b, run_copy, b.at(0), state_space::shared, {},
                                  {whole_address(b, b.at(1), state_space::global), filled});
  made.mode = static_cast<u32>(size);
  made.form = {.operation = memory_operation::store, .order = memory_order::asynchronous};
}

void decode_copy_arrival(builder& b) {
  require(b.take("arrive") && b.take("b64"));
  const handler arrive =
      on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int) {
        land(c, [](const pending_copy&, int) { return true; }, barrier.key());
        barrier.arrive(in.mode);
      });
  // Without `.noinc` it adds an arrival to those due, and then makes it.
  const u32 arrivals = b.take("noinc") ? 1 : 0;
  emit_access(b, arrive, b.at(0), b.take_space()).form = barrier_use::update;
  b.last().mode = arrivals;
}

void decode_cp(builder& b) {
  const bool reduces = b.take("reduce");
  require(b.take("async"));
  if (b.take("bulk")) {
    decode_bulk(b, reduces);
  } else if (const bool waits = b.take("wait_all"); waits || b.take("commit_group")) {
    b.emit(run_commit);
    if (waits) b.emit(run_wait);
  } else if (b.take("wait_group")) {
    b.emit(run_wait).mode = static_cast<u32>(b.number(0));
  } else {
    b.take("mbarrier") ? decode_copy_arrival(b) : decode_plain_copy(b);
  }
}

}  // namespace

void add_copy_opcodes(opcode_table& table) { table["cp"] = decode_cp; }

}  // namespace cuvette::detail::ptx
