#include "cpu/memory.hpp"

#include <cuvette/detail/cpu/runtime.hpp>
#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "cpu/launch.hpp"
#include "cpu/sanitizer_hooks.hpp"
#include "cpu/symbols.hpp"
#include "device/instruments.hpp"

namespace cuvette::detail {
namespace cpu {

// The build renames every `extern __shared__` array to this.
alignas(1024) thread_local std::byte dynamic_shared[device_properties{}.max_shared_bytes] asm(
    "cuvette_dynamic_shared");  // NOLINT(misc-use-internal-linkage)

namespace {

// So wide that a stray index rarely reaches another buffer. It costs only address space.
constexpr std::size_t margin = std::size_t{64} << 20;

struct allocation {
  pages memory;
  region where;
};

struct heap {
  std::mutex lock;
  std::map<const void*, allocation> allocations;
};

heap& the_heap() {
  static heap instance;
  return instance;
}

std::size_t distance(const region& to, std::uintptr_t address) {
  if (address < to.address) return to.address - address;
  return address - to.address < to.size ? 0 : address - to.address - to.size + 1;
}

/// Throws if a transfer starts in or near an allocation, but does not lie within it.
void require_within_allocation(const void* first, std::size_t bytes, const char* access) {
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  const std::scoped_lock locked(the_heap().lock);
  for (const auto& [start, each] : the_heap().allocations) {
    if (distance(each.where, address) > margin || each.where.holds(address, bytes)) continue;
    throw kernel_fault(fmt::format("out-of-bounds {} of '{}' by a copy or memset of {}", access,
                                   each.where.name, counted(bytes, "byte")));
  }
}

}  // namespace

std::optional<region> overrun_variable(std::uintptr_t address, std::size_t size) {
  const program_layout& program = layout();
  // Elsewhere in the image lie constants that have no symbol.
  if (!program.variables.contains(address)) return std::nullopt;
  const auto around = [](const variable& each) {
    return region{each.address, each.size, memory_space::global, {}};
  };
  auto near = std::ranges::upper_bound(program.globals, address, {}, &variable::address);
  if (near == program.globals.end() ||
      (near != program.globals.begin() &&
       distance(around(near[-1]), address) <= distance(around(*near), address))) {
    --near;
  }
  region found = around(*near);
  if (found.holds(address, size)) return std::nullopt;
  found.name = source_name(near->symbol);
  return found;
}

std::string region::element(std::uintptr_t where, std::size_t access_size) const {
  const auto unit = static_cast<std::int64_t>(element_size != 0 ? element_size : access_size);
  const auto offset = static_cast<std::int64_t>(where - address);
  const std::string array =
      fmt::format("{}{}", space == memory_space::shared ? "shared " : "", name);
  if (unit == 0) return fmt::format("byte {} of {}", offset, array);
  return fmt::format("{}[{}]", array, (offset < 0 ? offset - unit + 1 : offset) / unit);
}

address_map::address_map(const geometry& shape) {
  {
    const std::scoped_lock locked(the_heap().lock);
    for (const auto& [address, each] : the_heap().allocations) regions_.push_back(each.where);
  }
  const auto dynamic = reinterpret_cast<std::uintptr_t>(dynamic_shared);
  regions_.push_back({dynamic, shape.shared_bytes, memory_space::shared, "(dynamic)", 0, true});
  for (const variable& each : layout().shared) {
    const bool ours = each.address == dynamic || each.symbol.find("7cuvette6detail3cpu") < 8;
    if (!ours) {
      regions_.push_back({each.address, each.size, memory_space::shared, source_name(each.symbol)});
    }
  }
  std::ranges::sort(regions_, {}, &region::address);
}

const region* address_map::nearest(std::uintptr_t address) {
  if (last_ != nullptr && last_->holds(address, 1)) return last_;
  const auto after = std::ranges::upper_bound(regions_, address, {}, &region::address);
  const region* best = after != regions_.end() ? &*after : nullptr;
  if (after != regions_.begin() &&
      (best == nullptr || distance(after[-1], address) <= distance(*best, address))) {
    best = &after[-1];
  }
  if (best == nullptr) return nullptr;
  const std::size_t reach = best->space == memory_space::shared ? sizeof dynamic_shared : margin;
  return last_ = distance(*best, address) <= reach ? best : nullptr;
}

}  // namespace cpu

void* backend::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  pages memory(bytes, cpu::margin);
  if (!cpu::instrumented()) memory.prefer_huge_pages();
  void* address = memory.data();
  const cpu::region where{reinterpret_cast<std::uintptr_t>(address), bytes,
                          cpu::memory_space::global, "buffer"};
  const std::scoped_lock locked(cpu::the_heap().lock);
  cpu::the_heap().allocations.emplace(address, cpu::allocation{std::move(memory), where});
  return address;
}

void backend::release(void* address) noexcept {
  const std::scoped_lock locked(cpu::the_heap().lock);
  cpu::the_heap().allocations.erase(address);
}

void backend::label(const void* allocation, const std::string& name, std::size_t element_size) {
  const std::scoped_lock locked(cpu::the_heap().lock);
  const auto found = cpu::the_heap().allocations.find(allocation);
  if (found == cpu::the_heap().allocations.end()) return;
  found->second.where.name = name;
  found->second.where.element_size = element_size;
}

void backend::copy(void* to, const void* from, std::size_t bytes, stream_view /*on*/) {
  if (bytes == 0) return;
  cpu::require_within_allocation(from, bytes, "read");
  cpu::require_within_allocation(to, bytes, "write");
  if (cpu::trace_transfer(from, bytes)) std::memmove(to, from, bytes);
}

void backend::set_bytes(void* to, unsigned char value, std::size_t bytes, stream_view /*on*/) {
  if (bytes == 0) return;
  cpu::require_within_allocation(to, bytes, "write");
  if (cpu::trace_transfer(nullptr, bytes)) std::memset(to, value, bytes);
}

}  // namespace cuvette::detail

cudaError_t cudaMalloc(void** address, std::size_t bytes) {
  try {
    *address = cuvette::detail::backend::allocate(bytes);
    return cudaSuccess;
  } catch (const cuvette::launch_error&) {
    return cudaErrorMemoryAllocation;
  }
}

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaSuccess) return "no error";
  return status == cudaErrorMemoryAllocation ? "out of memory" : "invalid argument";
}
