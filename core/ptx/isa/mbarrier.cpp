#include "ptx/isa/mbarrier.hpp"

#include "base/text.hpp"
#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {

using simt::finding_kind;
using simt::memory_operation;
using simt::memory_order;

barrier_use::barrier_use(const context& c, const instruction& in, state_space space, u64 address,
                         simt::access_form form)
    : c_(c), in_(in), site_(c.call.site_of(in)) {
  warp_access word(c, in);
  word.space = space;
  word.form = form;
  word.is_mbarrier = true;
  word.addresses.fill(address);
  word.locate(sizeof(mbarrier), sizeof(mbarrier), [](int) { return false; });
  if (word.lanes == 0 || word.holder == nullptr)
    fail(c, in, finding_kind::mbarrier_misuse, "uses one that lies in no shared array");
  const bool is_own = word.holder == &c.own_block;
  key_ = {static_cast<u32>(word.addresses[std::countr_zero(c.mask)]),
          is_own ? simt::this_block : word.holder->index, word.where};
  auto& all = word.holder->mbarriers;
  if (!form.strong()) all.insert_or_assign(key_.id, mbarrier_history{word.where, site_});
  const auto found = all.find(key_.id);
  if (found == all.end()) {
    fail(c, in, finding_kind::mbarrier_misuse,
         fmt::format(
             "uses {} of {}, with no mbarrier.init, and then a barrier of the {}, before that",
             name(), simt::name_block(c.launch.shape, word.holder->index),
             is_own ? "block" : "cluster"));
  }
  if (!is_own && form.reads_only())
    fail(c, in, finding_kind::mbarrier_misuse, "waits for one of another block");
  history_ = &found->second;
}

void barrier_use::change(s64 arrivals, s64 bytes) {
  constexpr s64 limit = 1 << 20;
  mbarrier& now = state();
  if (now.pending < arrivals) {
    fail(c_, in_, finding_kind::mbarrier_misuse,
         fmt::format(
             "arrives at {} more often than is due of the {} that it is set up for at {}; its {}",
             name(), base::counted(s64{now.expected}, "arrival"),
             c_.launch.kernel.source_line(history_->set_up).text(),
             describe_phase(c_.launch.kernel, *history_)));
  }
  if (now.pending - arrivals >= limit || std::abs(now.bytes + bytes) >= limit)
    fail(c_, in_, finding_kind::mbarrier_misuse,
         fmt::format("takes a count of {} past 2^20", name()));
  now.pending -= arrivals;
  now.bytes += bytes;
  ++c_.launch.changes;
  if (now.pending != 0 || now.bytes != 0) return;
  *history_ = {
      .where = history_->where,
      .set_up = history_->set_up,
      .state = {now.expected, now.expected, 0, now.phase ^ 1U},
      .phases = history_->phases + 1,
      .was_seen = false,
      .overrun = history_->was_seen || !history_->arrival ? history_->overrun : history_->arrival};
  c_.launch.notify([&](simt::observer& watcher) { watcher.complete(key_); });
}

void barrier_use::arrive(s64 count) {
  if (count == 0) return;
  history_->arrival = site_;
  change(count, 0);
}

void barrier_use::leave(s64 count) {
  state().expected -= count;
  change(count, 0);
}

void barrier_use::announce(s64 bytes) {
  if (bytes == 0) return;
  history_->announcement = site_;
  history_->announced += bytes;
  change(0, bytes);
}

void barrier_use::deliver(s64 bytes) {
  history_->copy = site_;
  history_->delivered += bytes;
  change(0, -bytes);
}

bool barrier_use::test(u32 parity) {
  const auto line = [&](simt::code_site site) { return c_.launch.kernel.source_line(site); };
  // A wait can tell only the latest phase by its parity.
  if (const auto overrun = std::exchange(history_->overrun, {});
      overrun && c_.launch.options.checks && c_.launch.is_first_finding(*overrun)) {
    simt::finding_log::instance().add(
        finding_kind::mbarrier_misuse, line(*overrun),
        fmt::format(
            "mbarrier misuse: with the arrival at {}, a second phase of {} in {} completes "
            "before the wait at {}, or any other, has passed the first; it is set up for {} "
            "at {}, which may be too few, or a wait is missing or has the wrong parity",
            line(*overrun).text(), name(), simt::name_block(c_.launch.shape, c_.own_block.index),
            line(site_).text(), base::counted(s64{state().expected}, "arrival"),
            line(history_->set_up).text()),
        simt::severity::fault, line(site_));
  }
  if (state().phase == (parity & 1)) {
    c_.own_warp.polled = {site_, key_.where, key_.id};
    return false;
  }
  history_->was_seen = true;
  c_.launch.notify(
      [&](simt::observer& watcher) { watcher.pass({c_.own_warp.index, c_.mask}, site_, key_); });
  return true;
}

namespace {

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
        c.set(in.operands[0], lane, std::bit_cast<u64>(barrier.state()));
        c.launch.notify([&](simt::observer& watcher) {
          watcher.arrive({c.own_warp.index, c.mask}, barrier.key(), memory_order::release);
        });
        barrier.announce(bytes);
        in.mode != 0 ? barrier.leave(count) : barrier.arrive(count);
      });
  emit_access(b, arrive, b.at(1), space, {&token, 1},
              {expects ? b.constant(1) : amount, expects ? amount : b.constant(0)})
      .mode = drop ? 1 : 0;
  b.last().form = barrier_use::update;
  b.assign(token);
}

/// The lanes that wait for one thing, as all usually do, test it together.
void run_test(context& all, const instruction& in) {
  const warp_access places(all, in, in.source(0), in.offset);
  const u32* parities = all.words<u32>(in.source(1));
  for (unsigned open = all.mask; open != 0;) {
    const int first = std::countr_zero(open);
    context c = only(all, first);
    for_each_lane(open, [&](int lane) {
      if (places.addresses[lane] == places.addresses[first] && parities[lane] == parities[first])
        c.mask |= 1U << lane;
    });
    open &= ~c.mask;
    c.fill(in.operands[0],
           barrier_use(c, in, in.space, places.addresses[first], in.form).test(parities[first]));
  }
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
  emit_access(b, run_test, b.at(1), space, {&done, 1}, {parity}).form = {.order =
                                                                             memory_order::relaxed};
  b.assign(done);
}

void decode_reset(builder& b, state_space space, bool starts) {
  const handler reset = on_barrier([](const context& c, const instruction& in, barrier_use& barrier,
                                      int lane) {
    const s64 count = c.get<u32>(in.source(1), lane);
    if (count < 1 || count >= 1 << 20)
      fail(c, in, finding_kind::mbarrier_misuse, fmt::format("sets one up for {} arrivals", count));
    barrier.state() = {count, count, 0, 0};
  });
  // libcu++ ends a barrier with nothing to order that after the last arrivals.
  emit_access(b, reset, b.at(0), space, {}, {starts ? b.read(1, b32) : b.constant(1)}).form = {
      .operation = memory_operation::store,
      .order = starts ? memory_order::weak : memory_order::relaxed};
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
    decode_reset(b, space, starts);
  } else {
    const int direction = b.take_one({"expect_tx", "complete_tx"});
    require(direction >= 0);
    const handler count =
        on_barrier([](const context& c, const instruction& in, barrier_use& barrier, int lane) {
          const u32 bytes = c.get<u32>(in.source(1), lane);
          if (in.mode == 0) return barrier.announce(bytes);
          c.launch.notify([&](simt::observer& watcher) {
            watcher.arrive({c.own_warp.index, c.mask}, barrier.key(), memory_order::relaxed);
          });
          barrier.deliver(bytes);
        });
    emit_access(b, count, b.at(0), space, {}, {b.read(1, b32)}).form = barrier_use::update;
    b.last().mode = direction;
  }
}

}  // namespace

void add_mbarrier_opcodes(opcode_table& table) { table["mbarrier"] = decode_mbarrier; }

}  // namespace cuvette::detail::ptx
