#include "simt/checker/checker.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"

namespace cuvette::detail::simt {
namespace {

constexpr std::int64_t vacant = -2;

/// The bytes of an access, where the executor's addresses are the host's.
const std::byte* bytes_at(const lane_access& access) {
  return reinterpret_cast<const std::byte*>(access.address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

checker::checker(const kernel& code, const geometry& shape, bool has_clusters)
    : code_(code),
      shape_(shape),
      has_clusters_(has_clusters),
      order_(static_cast<int>(shape.block.count())),
      visits_(code, shape, order_) {}

void checker::finish() {
  settle_store();
  suspects_.report(code_, shape_, order_.has_fenced());
}

void checker::begin_block(std::int64_t block) {
  const auto free = std::ranges::find(seats_, vacant, &seat::block);
  seat_ = free != seats_.end()
              ? &*free
              : &seats_.emplace_back(seat{block, {}, {code_, shape_, reported_barriers_}});
  seat_->block = block;
  seat_->barriers.begin_block(block);
  seat_->operations = {};
  order_.begin_block(block);
  seat_->began = order_.now();
}

checker::seat& checker::seat_of(std::int64_t block) {
  return block == this_block ? *seat_ : *std::ranges::find(seats_, block, &seat::block);
}

void checker::resume_block(std::int64_t block) {
  seat_ = &seat_of(block);
  order_.resume_block(block);
}

void checker::end_block() {
  visits_.end_block(seat_->block);
  seat_->block = vacant;
  order_.end_block();
}

stamp checker::stamp_of(code_site site, access_form form) {
  const auto [entry, is_new] = site_numbers_.try_emplace(
      std::uint64_t{site} << 32 | std::bit_cast<std::uint32_t>(form), sites_.size());
  if (is_new) {
    if (sites_.size() == most_sites) throw error("the kernel has too many accesses to be checked");
    sites_.push_back({site, form});
    has_narrow_atomics_ |=
        form.atomic() && form.space == memory_space::global && form.scope == memory_scope::block;
  }
  return first_stamp_of(order_.now()) | entry->second << stamp_site_shift |
         (form.asynchronous() ? stamp_asynchronous : 0);
}

const checker::site_form& checker::site_of(stamp earlier) const {
  return sites_[(earlier >> stamp_site_shift) % most_sites];
}

void checker::access(const memory_instruction& instruction) {
  const access_form form = instruction.form;
  // g++ may announce the store of a struct before the load of its source.
  if (open_store_ && !(form.reads_only() &&
                       instruction.threads.first_thread() == open_store_->later.access.thread)) {
    settle_store();
  }
  seat_->barriers.access(instruction.threads, instruction.site);
  if (instruction.where.is_input) {
    if (!form.reads_only()) written_inputs_.insert(&instruction.where);
    if (!written_inputs_.contains(&instruction.where)) return;
  }
  if (instruction.home != this_block || (instruction.where.shared() && form.by_other_proxy()))
    visits_.add(seat_->block, instruction);
  const bool may_be_flag = form.strong() && !instruction.is_mbarrier && instruction.pieces.empty();
  may_be_flag ? follow_flags(instruction) : record(instruction);
}

/// Records a strong access, between its halves.
void checker::follow_flags(const memory_instruction& instruction) {
  access_form form = instruction.form;
  std::uintptr_t origin = 0;
  // The blocks of a cluster meet at flags in shared memory as they would in global memory.
  if (has_clusters_ && form.space == memory_space::shared) {
    form.space = memory_space::global;
    origin = ~static_cast<std::uintptr_t>(seat_of(instruction.home).block) << 24;
  }
  const int first = instruction.threads.warp * warp_size;
  const bool reads_flag = form.operation != memory_operation::store;
  const auto read_flag = [&](int lane) {
    order_.read_flag(first + lane, origin + instruction.addresses[lane], form);
  };
  if (reads_flag && order_.has_flags()) for_each_lane(instruction.threads.lanes, read_flag);
  record(instruction);
  if (form.reads_only() || (form.order < memory_order::release && !order_.block_has_fenced()))
    return;
  // The lanes of an atomic take turns, so each also reads what those before it wrote.
  for_each_lane(instruction.threads.lanes, [&](int lane) {
    if (reads_flag && first + lane != instruction.threads.first_thread()) read_flag(lane);
    order_.write_flag(first + lane, origin + instruction.addresses[lane], form);
  });
}

void checker::land(const memory_instruction& copy, std::optional<barrier_key> barrier) {
  if (copy.where.is_input && !written_inputs_.contains(&copy.where)) return;
  memory_instruction landed = copy;
  if (barrier) {
    order_.tick();
  } else {
    landed.form.order = memory_order::weak;
  }
  record_landing(landed);
  if (barrier) signal(*barrier);
}

void checker::signal(barrier_key barrier) {
  seat_->operations.add(order_.now(), barrier);
  order_.signal(barrier);
}

void checker::enqueue(queue_key queue, std::uint32_t group) {
  seat_->operations.add(order_.now(), queue, group);
  order_.enqueue(queue, group);
}

void checker::await(lane_group threads, code_site site, queue_key queue, std::uint32_t group) {
  seat_->operations.note_wait(order_.now(), site, queue, group);
  order_.await(threads, queue, group);
}

void checker::arrive(lane_group threads, barrier_key barrier, memory_order order) {
  order_.arrive(threads, barrier, order);
}

void checker::pass(lane_group threads, code_site site, barrier_key barrier) {
  if (barrier.where != nullptr) seat_->operations.note_wait(site, barrier, threads.warp);
  order_.pass(threads, barrier);
}

deed checker::deed_of(stamp earlier) const {
  const access_form form = site_of(earlier).form;
  return {earlier >> stamp_time_shift, static_cast<int>(earlier & stamp_thread),
          form.reads_only() && !form.strong(), (earlier & stamp_asynchronous) != 0};
}

checker::clearance& checker::clearance_of(stamp earlier, int thread) {
  constexpr int bits = 12;
  clearances_.resize(1 << bits);
  return clearances_[((earlier * 0x9E37'79B9'7F4A'7C15 >> (64 - bits)) + thread) % (1 << bits)];
}

// A stage of a pipeline has one stamp, which every read of it meets.
bool checker::precedes(stamp earlier, int thread) {
  clearance& known = clearance_of(earlier, thread);
  if (known.earlier == earlier && known.thread == thread && known.block == seat_->block)
    return true;
  if (!order_.precedes(deed_of(earlier), thread)) return false;
  known = {earlier, seat_->block, thread};
  return true;
}

std::string checker::lack_between(stamp earlier, const lane_access& later) {
  const deed past = deed_of(earlier);
  if (!past.asynchronous) {
    return later.form.asynchronous() && past.weak_read
               ? "nothing to hold the copy back until the read is over, such as an arrival of the "
                 "reader that the copying thread waits for"
               : "";
  }
  const auto issuer = std::ranges::find(seats_, order_.block_at(past.time), &seat::block);
  const auto found =
      issuer != seats_.end()
          ? issuer->operations.lack(code_, past.time, seat_->operations, later.thread / warp_size)
          : std::nullopt;
  return found.value_or("no wait for the copy to order them");
}

void checker::require_proxy_fence(stamp write, const memory_instruction& instruction,
                                  std::uintptr_t address) {
  const auto [site, form, folded] = site_of(write);
  const int thread = instruction.threads.first_thread();
  // If nothing orders the two, that is a race.
  if (form.by_other_proxy() || !precedes(write, thread)) return;
  clearance& known = clearance_of(write, thread);
  if (known.is_fenced || suspects_.has(suspicion::unfenced, site, instruction.site)) return;
  const deed past = deed_of(write);
  known.is_fenced = order_.is_fenced_across_proxies(past, thread, form.space);
  if (known.is_fenced) return;
  std::string lack = fmt::format("lies no fence.proxy.async for {} memory",
                                 instruction.where.shared() ? "shared" : "global");
  if (const auto other = order_.latest_proxy_fence(form.space)) {
    lack += fmt::format("; the one at {} is not both after that write and before this use",
                        code_.source_line(*other).text());
  }
  suspects_.add(suspicion::unfenced,
                {order_.block_at(past.time), {past.thread, site, form, instruction.size, address}},
                {seat_->block, instruction.of_lane(thread % warp_size)}, instruction.where, lack);
}

void checker::confront(stamp earlier, const memory_instruction& instruction, int lane,
                       std::uintptr_t address) {
  const code_site site = site_of(earlier).site;
  const access_form form = site_of(earlier).form;
  const lane_access access = instruction.of_lane(lane);
  const deed past = deed_of(earlier);
  suspicion kind = suspicion::race;
  if (form.strong() && access.form.strong()) {
    if (form.space == memory_space::global) {
      const bool wide = form.reaches_other_blocks() && access.form.reaches_other_blocks();
      if (wide || order_.block_at(past.time) == seat_->block) return;
    } else if (form.atomic() || access.form.atomic()) {
      return;
    } else if (past.thread / warp_size != instruction.threads.warp ||
               order_.block_at(past.time) != seat_->block) {
      kind = suspicion::volatile_flag;  // within a warp, it is code that counts on lockstep
    }
  } else if (form.strong() ? access.form.reads_only() : access.form.strong() && past.weak_read) {
    kind = suspicion::probe;
  }
  if (precedes(earlier, access.thread) || suspects_.has(kind, site, access.site)) return;

  const block_access first{order_.block_at(past.time),
                           {past.thread, site, form, access.size, address}};
  const block_access second{seat_->block, access};
  if (kind == suspicion::race && form.is_plain_store() && access.form.is_plain_store()) {
    if (!instruction.stores_same) {
      open_store_ = {
          first, second, &instruction.where, {bytes_at(access), bytes_at(access) + access.size}};
      return;
    }
    if (instruction.stores_same(lane)) kind = suspicion::same_value;
    if (kind == suspicion::same_value && instruction.may_store_same) return;
  }
  suspects_.add(kind, first, second, instruction.where, lack_between(earlier, access));
}

void checker::settle_store() {
  if (!open_store_) return;
  const auto& [earlier, later, where, before] = *open_store_;
  const bool same = std::memcmp(bytes_at(later.access), before.data(), before.size()) == 0;
  suspects_.add(same ? suspicion::same_value : suspicion::race, earlier, later, *where);
  open_store_.reset();
}

void checker::fence(lane_group threads, memory_scope scope) { order_.fence(threads, scope); }

void checker::proxy_fence(lane_group threads, code_site site, memory_space space) {
  order_.proxy_fence(threads, site, space);
}

// CUDA promises memory ordering for __syncwarp alone. Lanes that exchange values have at least
// finished their earlier reads.
void checker::warp_met(lane_group threads, warp_operation operation) {
  if (operation == warp_operation::active_mask) return;
  order_.warp_met(threads, operation == warp_operation::sync);
}

void checker::reach_barrier(lane_group threads, std::optional<barrier_place> place) {
  settle_store();
  seat_->barriers.reach(threads, place);
}

void checker::release_barrier() {
  seat_->barriers.release();
  order_.barrier();
}

void checker::exit(lane_group threads) {
  settle_store();
  seat_->barriers.exit(threads);
  if (has_clusters_ || visits_.has_any()) visits_.exit(seat_->block, threads);
}

void checker::last_exit(code_site site) {
  if (has_clusters_ || visits_.has_any()) visits_.last_exit(seat_->block, site);
}

}  // namespace cuvette::detail::simt
