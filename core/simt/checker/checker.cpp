#include "simt/checker/checker.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cstring>

namespace cuvette::detail::simt {
namespace {

constexpr std::int64_t vacant = -1;

/// The bytes of an access, where the executor's addresses are the host's.
const std::byte* bytes_at(const lane_access& access) {
  return reinterpret_cast<const std::byte*>(access.address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

checker::checker(const kernel& code, const geometry& shape)
    : code_(code), shape_(shape), order_(static_cast<int>(shape.block.count())) {}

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
  order_.begin_block(block);
}

void checker::resume_block(std::int64_t block) {
  seat_ = &*std::ranges::find(seats_, block, &seat::block);
  order_.resume_block(block);
}

void checker::end_block() {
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
         (form.order == memory_order::asynchronous ? stamp_asynchronous : 0);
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
  const int first = instruction.threads.warp * warp_size;
  const bool reads_flag = form.strong() && form.operation != memory_operation::store;
  const auto read_flag = [&](int lane) {
    order_.read_flag(first + lane, instruction.addresses[lane], form);
  };
  if (reads_flag && order_.has_flags()) for_each_lane(instruction.threads.lanes, read_flag);
  record(instruction);
  if (!form.strong() || form.reads_only() ||
      (form.order < memory_order::release && !order_.block_has_fenced())) {
    return;
  }
  // The lanes of an atomic take turns, so each also reads what those before it wrote.
  for_each_lane(instruction.threads.lanes, [&](int lane) {
    if (reads_flag && first + lane != instruction.threads.first_thread()) read_flag(lane);
    order_.write_flag(first + lane, instruction.addresses[lane], form);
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
  if (barrier) order_.arrive_copy(*barrier);
}

void checker::confront(stamp earlier, const memory_instruction& instruction, int lane,
                       std::uintptr_t address) {
  const code_site site = site_of(earlier).site;
  const access_form form = site_of(earlier).form;
  const lane_access access = instruction.of_lane(lane);
  const deed past{earlier >> stamp_time_shift, static_cast<int>(earlier & stamp_thread),
                  form.reads_only() && !form.strong(), (earlier & stamp_asynchronous) != 0};
  suspicion kind = suspicion::race;
  if (form.strong() && access.form.strong()) {
    if (form.space == memory_space::global) {
      const bool wide = form.reaches_other_blocks() && access.form.reaches_other_blocks();
      if (wide || order_.block_at(past.time) == seat_->block) return;
    } else if (form.atomic() || access.form.atomic()) {
      return;
    } else if (past.thread / warp_size != instruction.threads.warp) {
      kind = suspicion::volatile_flag;  // within a warp, it is code that counts on lockstep
    }
  } else if (form.strong() ? access.form.reads_only() : access.form.strong() && past.weak_read) {
    kind = suspicion::probe;
  }
  if (order_.precedes(past, access.thread) || suspects_.has(kind, site, access.site)) return;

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
  suspects_.add(kind, first, second, instruction.where);
}

void checker::settle_store() {
  if (!open_store_) return;
  const auto& [earlier, later, where, before] = *open_store_;
  const bool same = std::memcmp(bytes_at(later.access), before.data(), before.size()) == 0;
  suspects_.add(same ? suspicion::same_value : suspicion::race, earlier, later, *where);
  open_store_.reset();
}

void checker::fence(lane_group threads, memory_scope scope) { order_.fence(threads, scope); }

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
}

}  // namespace cuvette::detail::simt
