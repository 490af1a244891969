#include "cpu/memory.hpp"

#include <cuvette/detail/cpu/runtime.hpp>
#include <cuvette/error.hpp>

#include <cstring>
#include <map>
#include <mutex>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "cpu/sanitizer_hooks.hpp"
#include "simt/fault.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail {
namespace cpu {

namespace {

struct allocation {
  base::pages memory;
  simt::region where;
};

struct heap {
  std::mutex lock;
  std::map<const void*, allocation> allocations;
};

heap& the_heap() {
  static heap instance;
  return instance;
}

/// Throws if a transfer starts in or near an allocation, but does not lie within it.
void require_within_allocation(const void* first, std::size_t bytes, const char* access) {
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  const std::scoped_lock locked(the_heap().lock);
  for (const auto& [start, each] : the_heap().allocations) {
    if (each.where.distance_to(address) > allocation_margin || each.where.holds(address, bytes))
      continue;
    throw simt::fault(simt::finding_kind::out_of_bounds, {},
                      fmt::format("out-of-bounds {} of '{}' by a copy or memset of {}", access,
                                  each.where.name, base::counted(bytes, "byte")));
  }
}

/// While launches are traced, a large transfer is only recorded.
bool is_carried_out(const void* from, std::size_t bytes) {
  simt::trace_session* session = simt::trace_session::recording();
  return session == nullptr || session->add_transfer(reinterpret_cast<std::uintptr_t>(from), bytes);
}

}  // namespace

std::vector<simt::region> allocated_regions() {
  const std::scoped_lock locked(the_heap().lock);
  std::vector<simt::region> regions;
  regions.reserve(the_heap().allocations.size());
  for (const auto& [address, each] : the_heap().allocations) regions.push_back(each.where);
  return regions;
}

}  // namespace cpu

void* backend::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  base::pages memory(bytes, cpu::allocation_margin);
  if (!cpu::instrumented()) memory.prefer_huge_pages();
  void* address = memory.data();
  const simt::region where{.address = reinterpret_cast<std::uintptr_t>(address),
                           .size = bytes,
                           .name = "buffer",
                           .contents = memory.data()};
  const std::scoped_lock locked(cpu::the_heap().lock);
  cpu::the_heap().allocations.emplace(address, cpu::allocation{std::move(memory), where});
  return address;
}

void backend::release(void* address) noexcept {
  const std::scoped_lock locked(cpu::the_heap().lock);
  cpu::the_heap().allocations.erase(address);
}

void backend::label(const void* allocation, const char* name, std::size_t element_size,
                    bool is_input) {
  const std::scoped_lock locked(cpu::the_heap().lock);
  const auto found = cpu::the_heap().allocations.find(allocation);
  if (found == cpu::the_heap().allocations.end()) return;
  found->second.where.rename(name, element_size, is_input);
}

void* backend::host_view(void* allocation) { return allocation; }

void backend::copy(void* to, const void* from, std::size_t bytes, stream_view /*on*/) {
  if (bytes == 0) return;
  cpu::require_within_allocation(from, bytes, "read");
  cpu::require_within_allocation(to, bytes, "write");
  if (cpu::is_carried_out(from, bytes)) std::memmove(to, from, bytes);
}

void backend::set_bytes(void* to, unsigned char value, std::size_t bytes, stream_view /*on*/) {
  if (bytes == 0) return;
  cpu::require_within_allocation(to, bytes, "write");
  if (cpu::is_carried_out(nullptr, bytes)) std::memset(to, value, bytes);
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
