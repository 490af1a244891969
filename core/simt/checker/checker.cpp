#include "simt/checker/checker.hpp"

#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "cpu/scheduler.hpp"
#include "device/limits.hpp"

namespace cuvette::detail::cpu {
namespace {

const char* noun(const memory_access& access) {
  if (access.atomic()) return access.scope == fence_scope::block ? "block-scoped atomic" : "atomic";
  return access.reads_only() ? "read" : "write";
}

/// How much synchronization it takes to order two threads: a warp's, a block's or the grid's.
int separation(const stamp& a, const stamp& b) {
  if (a.block != b.block) return 3;
  return a.thread / 32 != b.thread / 32 ? 2 : 1;
}

}  // namespace

checker::checker(const geometry& shape)
    : shape_(shape),
      program_(layout()),
      addresses_(shape),
      order_(static_cast<int>(shape.block.count())),
      barriers_(shape) {}

void checker::begin_block(std::int64_t block) {
  block_ = static_cast<std::uint32_t>(block);
  order_.begin_block(block_);
  barriers_.begin_block(block);
}

void checker::end_block() { report_unwritten_read(); }

void checker::access(const memory_access& access) {
  if (last_read_ && access.kind == access_kind::atomic_swap &&
      last_read_->what.address == access.address) {
    last_read_.reset();
  }
  settle_last_read();
  barriers_.access(access.thread, access.site);
  if (access.atomic() && access.address % access.size != 0) misaligned(access);
  const located_access located{access, require_in_bounds(access)};
  if (access.kind == access_kind::read) {
    last_read_ = located;
  } else {
    record(located);
  }
}

/// Returns whether the access is to shared memory.
bool checker::require_in_bounds(const memory_access& access) {
  const std::optional<region> overrun = overrun_variable(access.address, access.size);
  if (!overrun && program_.image.contains(access.address)) return false;
  const region* near = overrun ? &*overrun : addresses_.nearest(access.address);
  if (near == nullptr) {
    constexpr std::uintptr_t first_megabyte = 1 << 20;
    throw kernel_fault(fmt::format("illegal address: {} goes {}", describe(access, block_),
                                   access.address < first_megabyte
                                       ? "through a null pointer"
                                       : "outside all device memory; is it a host pointer?"));
  }
  if (!near->holds(access.address, access.size)) {
    const std::size_t unit = near->element_size != 0 ? near->element_size : access.size;
    const bool straddles = near->holds(access.address, 1);
    throw kernel_fault(fmt::format(
        "out-of-bounds {} of {}, which has {} of {}: {}", noun(access),
        near->element(straddles ? near->address + near->size : access.address, access.size),
        counted(near->size / unit, "element"), counted(unit, "byte"), describe(access, block_)));
  }
  const bool shared = near->space == memory_space::shared;
  if (shared && !near->dynamic && shared_arrays_.insert(near).second) {
    static_shared_bytes_ += near->size;
    require_kernel_accepts(shape_, {.max_threads = static_cast<int>(shape_.block.count()),
                                    .static_shared_bytes = static_shared_bytes_});
  }
  return shared;
}

void checker::settle_last_read() {
  if (!last_read_) return;
  const located_access read = *last_read_;
  last_read_.reset();
  record(read);
}

void checker::record(const located_access& access) {
  const memory_access& what = access.what;
  // Volatile global memory is how flags are polled; CUDA treats it as relaxed atomic access.
  const bool is_volatile =
      what.kind == access_kind::volatile_read || what.kind == access_kind::volatile_write;
  const bool atomic = what.atomic() || (is_volatile && !access.shared);
  const bool needs_value =
      what.reads_only() || (what.atomic() && what.kind != access_kind::atomic_exchange);
  if (atomic && what.kind != access_kind::volatile_write) order_.acquire(what.thread, what.address);

  const stamp now{order_.now(),
                  block_,
                  static_cast<std::uint32_t>(what.site - program_.image.begin),
                  static_cast<std::uint16_t>(what.thread),
                  what.kind,
                  what.scope};
  shadow_.for_each(what.address, what.size, [&](history& past, std::uintptr_t address) {
    if (access.shared) {
      const auto stale = [&](const stamp& each) { return each && each.block != block_; };
      if (stale(past.write) || stale(past.reads[0]) || stale(past.atomics[0])) past = {};
      // Only the first byte counts, since a copied struct may have padding.
      if (needs_value && address == what.address && !past.write && !past.atomics[0] &&
          !unwritten_read_) {
        unwritten_read_ = what;
      }
    }
    const auto require_after = [&](const stamp& earlier) {
      if (!earlier || order_.precedes(earlier, what.thread)) return;
      const memory_access other{address,        what.size,
                                earlier.kind,   program_.image.begin + earlier.site,
                                earlier.thread, earlier.scope};
      if (other.reads_only() && what.reads_only()) return;
      throw kernel_fault(fmt::format("data race on {}: {}, and {}, with nothing to order them",
                                     element_at(address, what.size), describe(other, earlier.block),
                                     describe(what, block_)));
    };
    require_after(past.write);
    if (!what.reads_only()) std::ranges::for_each(past.reads, require_after);
    for (const stamp& earlier : past.atomics) {
      const bool narrow = earlier.scope == fence_scope::block || what.scope == fence_scope::block;
      if (!atomic || (narrow && earlier.block != block_)) require_after(earlier);
    }

    if (atomic) {
      remember(past.atomics, now);
    } else if (what.reads_only()) {
      remember(past.reads, now);
    } else {
      past = {.write = now, .reads = {}, .atomics = {}};
    }
  });
  if (atomic && !what.reads_only()) order_.release(what.thread, what.address);
}

void checker::remember(std::array<stamp, 2>& slots, const stamp& latest) const {
  const auto importance = [&](const stamp& each) {
    return !each || order_.precedes(each, latest.thread) ? 0 : separation(each, latest);
  };
  if (importance(slots[0]) > importance(slots[1])) slots[1] = slots[0];
  slots[0] = latest;
}

void checker::report_unwritten_read() {
  if (!unwritten_read_) return;
  throw kernel_fault(fmt::format("uninitialized read of {}, which nothing wrote: {}",
                                 element_at(unwritten_read_->address, unwritten_read_->size),
                                 describe(*unwritten_read_, block_)));
}

void checker::misaligned(const memory_access& access) {
  throw kernel_fault(fmt::format(
      "misaligned access to {}: {} at {} needs a multiple of {} bytes, and is {} past one",
      element_at(access.address, 0), name_thread(shape_, block_, access.thread),
      source_line(access.site), access.size, access.address % access.size));
}

void checker::fence(fence_scope scope) {
  settle_last_read();
  order_.fence(scope);
}

void checker::suspend_thread() { settle_last_read(); }

// CUDA promises memory ordering for __syncwarp alone. Lanes that exchange values have at least
// finished their earlier reads.
void checker::warp_met(int warp, unsigned lanes, warp_operation operation) {
  if (operation == warp_operation::active_mask) return;
  order_.warp_met(warp, lanes, operation == warp_operation::sync);
}

void checker::reach_barrier(int thread, code_site site) {
  settle_last_read();
  barriers_.reach(thread, site);
}

void checker::release_barrier() {
  report_unwritten_read();
  barriers_.release();
  order_.barrier();
}

void checker::exit_thread(int thread) {
  settle_last_read();
  barriers_.exit_thread(thread);
}

std::string checker::element_at(std::uintptr_t address, std::size_t size) {
  if (program_.image.contains(address)) {
    const auto after = std::ranges::upper_bound(program_.globals, address, {}, &variable::address);
    if (after != program_.globals.begin()) return source_name(after[-1].symbol);
  }
  const region* near = addresses_.nearest(address);
  return near != nullptr ? near->element(address, size) : "a local variable";
}

std::string checker::describe(const memory_access& access, std::int64_t block) const {
  return fmt::format("the {} by {} at {}", noun(access), name_thread(shape_, block, access.thread),
                     source_line(access.site));
}

}  // namespace cuvette::detail::cpu
