// `mbarrier` and the asynchronous copies. A copy moves its bytes at once, and the checker is told
// that they are not there until it has been waited for.

#include <cstring>

#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

using simt::memory_operation;
using simt::memory_order;

/// The layout is opaque to kernels.
struct mbarrier {
  s64 expected : 21, pending : 21, bytes : 21;
  u64 phase : 1;
};
static_assert(sizeof(mbarrier) == 8);

context only(context c, int lane) {
  c.mask = 1U << lane;
  return c;
}

/// One lane's use of the barrier at an address in shared memory.
class barrier_use {
 public:
  barrier_use(const context& c, const instruction& in, state_space space, u64 address,
              simt::access_form form)
      : c_(c), in_(in), access_(c, in) {
    access_.space = space;
    access_.form = form;
    place_ = access_.locate_one(address, sizeof state, sizeof state);
    if (place_ != nullptr && (access_.where == nullptr || !access_.where->shared()))
      crash(c, in, lane(), "uses an mbarrier outside shared memory");
    if (place_ != nullptr) std::memcpy(&state, place_, sizeof state);
  }

  simt::barrier_key key() const { return static_cast<u32>(access_.addresses[lane()]); }
  void note_poll() const { access_.note_poll(lane()); }

  /// A phase is complete once no arrivals and no bytes are due.
  void change(s64 arrivals, s64 bytes) {
    constexpr s64 limit = 1 << 20;
    const s64 pending = state.pending - arrivals;
    if (pending < 0 || pending >= limit || std::abs(state.bytes + bytes) >= limit)
      crash(c_, in_, lane(), "takes a count of an mbarrier out of its range");
    state.pending = pending;
    state.bytes += bytes;
    if (state.pending == 0 && state.bytes == 0) {
      state.phase ^= 1;
      state.pending = state.expected;
      c_.launch.notify([&](simt::observer& watcher) { watcher.complete(key()); });
    }
    if (place_ != nullptr) std::memcpy(place_, &state, sizeof state);
    ++c_.launch.changes;
  }

  mbarrier state{};

 private:
  int lane() const { return std::countr_zero(c_.mask); }

  const context& c_;
  const instruction& in_;
  warp_access access_;
  std::byte* place_;
};

constexpr simt::access_form barrier_update{memory_operation::atomic_update,
                                           simt::memory_space::shared, memory_order::relaxed};

/// Runs `Step(context, instruction, barrier, lane)` for each lane, on the barrier that is the first
/// source.
template <class Step>
handler on_barrier(Step /*lambda*/) {
  return [](context& all, const instruction& in) {
    const warp_access places(all, in, in.source(0), in.offset);
    for_each_lane(all.mask, [&](int lane) {
      const context c = only(all, lane);
      barrier_use barrier(c, in, in.space, places.addresses[lane], in.form);
      Step{}(c, in, barrier, lane);
    });
  };
}

void decode_arrival(builder& b, state_space space) {
  const bool drop = b.take("arrive_drop");
  require(drop || b.take("arrive"));
  const bool expects = b.take("expect_tx");
  b.take("noComplete");
  const value amount = b.operands() > 2 ? b.read(2, b32) : b.constant(1);
  const value token = b.temporary(b64);
  const handler arrive =
      on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int lane) {
        const u32 count = c.get<u32>(in.source(1), lane);
        const u32 bytes = c.get<u32>(in.source(2), lane);
        c.set(in.operands[0], lane, std::bit_cast<u64>(barrier.state));
        c.launch.notify([&](simt::observer& watcher) {
          watcher.arrive({c.own_warp.index, c.mask}, barrier.key());
        });
        if (in.mode != 0) barrier.state.expected -= count;
        barrier.change(count, bytes);
      });
  emit_access(b, arrive, b.at(1), space, {&token, 1},
              {expects ? b.constant(1) : amount, expects ? amount : b.constant(0)})
      .mode = drop ? 1 : 0;
  b.last().form = barrier_update;
  b.assign(token);
}

void decode_barrier_wait(builder& b, state_space space) {
  // What it waits for is a parity, or that of a token.
  const value parity =
      b.take("parity")
          ? b.read(2, b32)
          : b.compute(
                [](u64 token) { return static_cast<u32>(std::bit_cast<mbarrier>(token).phase); },
                b.read(2, b64));
  if (b.operands() > 3) b.at(3);  // for how long it may sleep
  const value done = b.temporary(pred);
  const handler test =
      on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int lane) {
        const bool complete = barrier.state.phase != (c.get<u32>(in.source(1), lane) & 1);
        c.set(in.operands[0], lane, complete);
        if (!complete) barrier.note_poll();
        if (complete)
          c.launch.notify([&](simt::observer& watcher) {
            watcher.pass({c.own_warp.index, c.mask}, barrier.key());
          });
      });
  emit_access(b, test, b.at(1), space, {&done, 1}, {parity}).form = {.order =
                                                                         memory_order::relaxed};
  b.assign(done);
}

void decode_mbarrier(builder& b) {
  require(b.take("b64"));
  if (b.take("pending_count")) {
    b.define([](u64 token) { return static_cast<u32>(std::bit_cast<mbarrier>(token).pending); });
    return;
  }
  const state_space space = b.take_space();
  // A relaxed arrival or wait goes with a fence, so each counts as a release or an acquire.
  take_form(b, memory_operation::load, memory_order::relaxed);
  if (b.take_one({"test_wait", "try_wait"}) >= 0) {
    decode_barrier_wait(b, space);
  } else if (b.has("arrive") || b.has("arrive_drop")) {
    decode_arrival(b, space);
  } else if (const bool starts = b.take("init"); starts || b.take("inval")) {
    const handler reset =
        on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int lane) {
          const s64 count = c.get<u32>(in.source(1), lane);
          barrier.state = {count, 0, 0, 0};
          barrier.change(-count, 0);
        });
    // libcu++ ends a barrier with nothing to order that after the last arrivals.
    emit_access(b, reset, b.at(0), space, {}, {starts ? b.read(1, b32) : b.constant(1)}).form = {
        .operation = memory_operation::store,
        .order = starts ? memory_order::weak : memory_order::relaxed};
  } else {
    const int direction = b.take_one({"expect_tx", "complete_tx"});
    require(direction >= 0);
    const handler count =
        on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int lane) {
          barrier.change(0, (in.mode == 0 ? 1 : -1) * s64{c.get<u32>(in.source(1), lane)});
        });
    emit_access(b, count, b.at(0), space, {}, {b.read(1, b32)}).form = barrier_update;
    b.last().mode = direction;
  }
}

enum queue_kind : u8 { plain_copies, bulk_copies };

void enqueue(const context& c, const instruction& in, queue_kind kind, const warp_access& side,
             std::size_t size) {
  if (!c.launch.options.checks || side.lanes == 0 || side.where == nullptr) return;
  copy_queue& queue = c.own_warp.queues[kind];
  queue.copies.push_back({c.call.site_of(in), side.form, size, side.lanes, side.addresses,
                          side.where, queue.committed});
}

/// Lands the copies of the running lanes that are `due(copy, lane)`.
void land(const context& c, copy_queue& queue, const auto& due,
          std::optional<simt::barrier_key> barrier = {}) {
  std::erase_if(queue.copies, [&](pending_copy& each) {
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

/// `offset` is the queue, and `mode` how many groups may stay pending.
template <bool ReadsOnly>
void run_wait(context& c, const instruction& in) {
  copy_queue& queue = c.own_warp.queues[in.offset];
  land(c, queue, [&](const pending_copy& each, int lane) {
    return queue.committed[lane] - each.group[lane] > in.mode &&
           (!ReadsOnly || each.form.reads_only());
  });
}

void run_commit(context& c, const instruction& in) {
  for_each_lane(c.mask, [&](int lane) { ++c.own_warp.queues[in.offset].committed[lane]; });
}

/// The sources are the two addresses, and how many bytes are read. The rest is filled with zeros.
void run_copy(context& c, const instruction& in) {
  warp_access to(c, in, in.source(0), in.offset);
  to.locate(in.mode, in.mode);
  enqueue(c, in, plain_copies, to, in.mode);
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
    enqueue(c, in, plain_copies, from, size);
    for_each_lane(from.lanes,
                  [&](int lane) { std::memcpy(to.bytes[lane], from.bytes[lane], size); });
  }
}

value whole_address(builder& b, const operand& brackets, state_space space) {
  const auto [base, offset] = b.address(brackets, space);
  const value sum =
      b.compute([](u64 x, u64 y) { return x + y; }, b.resized(base, b64), b.constant(offset, b64));
  return space == state_space::shared ? b.compute([](u64 x) { return x & UINT32_MAX; }, sum) : sum;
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

/// The sources are the target, the origin, the size and, if the target is shared, the barrier.
void run_bulk_copy(context& all, const instruction& in) {
  for_each_lane(all.mask, [&](int lane) {
    const context c = only(all, lane);
    const bool inwards = in.space == state_space::shared;
    const u32 size = c.get<u32>(in.source(2), lane);
    if (size % 16 != 0) crash(c, in, lane, "makes a bulk copy of no multiple of 16 bytes");
    warp_access to(c, in);
    warp_access from(c, in);
    from.space = static_cast<state_space>(in.mode);
    from.form = {.order = memory_order::asynchronous};
    const std::byte* origin =
        size != 0 ? from.locate_one(c.get<u64>(in.source(1), lane), size, 16) : nullptr;
    std::byte* target =
        size != 0 ? to.locate_one(c.get<u64>(in.source(0), lane), size, 16) : nullptr;
    for (std::size_t at = 0; origin != nullptr && target != nullptr && at < size;) {
      const std::size_t step = in.combine != nullptr ? in.element.bytes() : size;
      std::array<u64, 2> terms{};
      if (in.combine != nullptr) {
        std::memcpy(terms.data(), target + at, step);
        std::memcpy(&terms[1], origin + at, step);
        terms[0] = in.combine(terms[0], terms[1], to.form.space);
      }
      std::memmove(target + at,
                   in.combine != nullptr ? static_cast<const void*>(terms.data()) : origin, step);
      at += step;
    }
    if (!inwards) {
      if (origin != nullptr) enqueue(c, in, bulk_copies, from, size);
      if (target != nullptr && in.combine == nullptr) enqueue(c, in, bulk_copies, to, size);
      return;
    }
    barrier_use barrier(c, in, state_space::shared, c.get<u64>(in.source(3), lane), barrier_update);
    for (const warp_access* side : {&from, &to}) {
      if (side->where == nullptr || !c.launch.options.checks) continue;
      c.launch.options.watcher->land({{c.own_warp.index, c.mask},
                                      c.call.site_of(in),
                                      side->form,
                                      size,
                                      side->addresses,
                                      *side->where},
                                     barrier.key());
    }
    barrier.change(0, -s64{size});
  });
}

void decode_bulk_copy(builder& b, bool reduces) {
  const state_space to = b.take_space();
  const state_space from = b.take_space();
  const bool inwards =
      to == state_space::shared && !reduces && b.take("mbarrier::complete_tx::bytes");
  require(inwards ||
          (to == state_space::global && from == state_space::shared && b.take("bulk_group")));
  drop_cache_hints(b);
  const type its = reduces ? b.take_type() : b32;
  const combination combine = reduces ? take_combination(b, its) : nullptr;
  instruction& made =
      b.emit(run_bulk_copy, {},
             {whole_address(b, b.at(0), to), whole_address(b, b.at(1), from), b.read(2, b32),
              inwards ? whole_address(b, b.at(3), state_space::shared) : b.constant(0, b64)});
  made.space = to;
  made.mode = static_cast<u32>(from);
  made.element = its;
  made.combine = combine;
  made.form = {.operation = reduces ? memory_operation::atomic_update : memory_operation::store,
               .order = reduces ? memory_order::relaxed : memory_order::asynchronous};
}

void decode_copy_arrival(builder& b) {
  require(b.take("arrive") && b.take("b64"));
  const handler arrive =
      on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int) {
        land(
            c, c.own_warp.queues[plain_copies], [](const pending_copy&, int) { return true; },
            barrier.key());
        barrier.change(in.mode, 0);
      });
  // Without `.noinc` it adds an arrival to those due, and then makes it.
  const u32 arrivals = b.take("noinc") ? 1 : 0;
  emit_access(b, arrive, b.at(0), b.take_space()).form = barrier_update;
  b.last().mode = arrivals;
}

void decode_cp(builder& b) {
  const bool reduces = b.take("reduce");
  require(b.take("async") && !b.has("tensor"));
  const queue_kind queue = b.take("bulk") ? bulk_copies : plain_copies;
  const bool waits_for_all = b.take("wait_all");
  if (waits_for_all || b.take("commit_group")) {
    b.emit(run_commit).offset = queue;
    if (waits_for_all) b.emit(run_wait<false>).offset = queue;
  } else if (b.take("wait_group")) {
    b.emit(b.take("read") ? run_wait<true> : run_wait<false>).offset = queue;
    b.last().mode = static_cast<u32>(b.number(0));
  } else if (b.take("mbarrier")) {
    decode_copy_arrival(b);
  } else if (b.take("prefetch")) {
    b.ignore_rest();
  } else {
    queue == bulk_copies ? decode_bulk_copy(b, reduces) : decode_plain_copy(b);
  }
}

}  // namespace

void add_asynchronous_opcodes(opcode_table& table) {
  table["mbarrier"] = decode_mbarrier;
  table["cp"] = decode_cp;
}

}  // namespace cuvette::detail::ptx
