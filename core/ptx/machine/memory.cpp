#include "ptx/machine/memory.hpp"

#include <cuvette/error.hpp>
#include <cuvette/geometry.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/files.hpp"
#include "base/pages.hpp"

namespace cuvette::detail::ptx {
namespace {

/// So wide that a stray index rarely reaches another buffer, it costs only address space.
constexpr u64 allocation_margin = u64{32} << 20;

}  // namespace

device_memory& device_memory::instance() {
  static auto* const only = new device_memory;  // a program's own destructors may still free
  return *only;
}

device_memory::device_memory() {
  void* first =
      mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (first == MAP_FAILED) throw error(base::system_failure("reserve", "the device's addresses"));
  first_ = address_of(first);
}

u64 device_memory::find_room(std::size_t size) {
  // The first and last 8 GiB stay free, for an index that overflowed.
  constexpr u64 edge = u64{8} << 30;
  const u64 margin = allocations_.size() < 10'000 ? allocation_margin : 1 << 16;
  for (int wraps = 0; wraps < 2;) {
    // An odd multiple, so that no more alignment is there than CUDA promises in practice.
    const u64 address = ceil_div(first_ + edge + next_ + margin, 1024) * 1024 + 512;
    next_ = address + size + margin - first_ - edge;
    if (next_ > reserved - 2 * edge) {
      next_ = 0;
      ++wraps;
    } else if (!overlaps(address - margin, size + 2 * margin)) {
      return address;
    }
  }
  throw launch_error("the device's addresses are used up");
}

allocation& device_memory::add(allocation made) {
  made.serial = ++serials_;
  made.where.contents = made.bytes;
  in_use_ += made.host_sees() ? 0 : made.where.size;
  const u64 address = made.where.address;
  allocation& kept = allocations_.emplace(address, std::move(made)).first->second;
  if (!kept.host_sees()) kept.where.written = &kept.written;
  return kept;
}

allocation& device_memory::allocate(std::size_t size, memory_kind kind, std::string name) {
  std::shared_ptr<void> storage;
  if (kind == memory_kind::device && size < 1 << 16) {
    storage = std::make_shared<std::byte[]>(size);
  } else {
    // What the host sees has pages of its own, which can be closed to it while a kernel has them.
    const auto pages =
        std::make_shared<base::pages>(size, kind == memory_kind::device ? 0 : 1 << 20);
    storage = {pages, pages->data()};
  }
  auto* bytes = static_cast<std::byte*>(storage.get());
  const u64 address = kind == memory_kind::device ? find_room(size) : address_of(bytes);
  return add({.where = {address, size, simt::region_kind::buffer, std::move(name)},
              .bytes = bytes,
              .kind = kind,
              .serial = 0,
              .storage = std::move(storage)});
}

allocation& device_memory::adopt(void* memory, std::size_t size) {
  return add({{address_of(memory), size, simt::region_kind::buffer, "registered"},
              static_cast<std::byte*>(memory),
              memory_kind::registered,
              0});
}

void device_memory::release(const allocation& old) {
  in_use_ -= old.host_sees() ? 0 : old.where.size;
  recent_ = {};
  allocations_.erase(u64{old.where.address});
}

void device_memory::release_all() {
  while (!allocations_.empty()) release(allocations_.begin()->second);
}

void device_memory::empty(allocation& old) {
  in_use_ -= std::exchange(old.where.size, 0);
  old.where.name = "freed memory";
}

allocation* device_memory::find(u64 address) {
  for (allocation* each : recent_) {
    if (each != nullptr && each->where.holds(address, 1)) return each;
  }
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin() || !std::prev(after)->second.where.holds(address, 1))
    return nullptr;
  std::shift_right(recent_.begin(), recent_.end(), 1);
  return recent_[0] = &std::prev(after)->second;
}

allocation* device_memory::near(u64 address) {
  allocation* best = nullptr;
  u64 reach = is_device_address(address) ? allocation_margin : 4096;
  const auto after = allocations_.upper_bound(address);
  for (const auto each : {after, after != allocations_.begin() ? std::prev(after) : after}) {
    if (each == allocations_.end() || each->second.where.distance_to(address) > reach) continue;
    best = &each->second;
    reach = best->where.distance_to(address);
  }
  return best;
}

bool device_memory::overlaps(u64 address, std::size_t size) const {
  const auto after = allocations_.lower_bound(address + size);
  if (after == allocations_.begin()) return false;
  const simt::region& last = std::prev(after)->second.where;
  return last.address + last.size > address;
}

void undo_log::save(std::byte* first, std::size_t size) {
  places_.emplace_back(first, size);
  saved_.insert(saved_.end(), first, first + size);
}

undo_log::~undo_log() {
  std::size_t end = saved_.size();
  for (auto place = places_.rbegin(); place != places_.rend(); ++place) {
    end -= place->second;
    std::memcpy(place->first, saved_.data() + end, place->second);
  }
}

}  // namespace cuvette::detail::ptx
