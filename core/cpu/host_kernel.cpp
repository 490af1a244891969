#include "cpu/host_kernel.hpp"

#include <cuvette/device.hpp>

#include "cpu/memory.hpp"

namespace cuvette::detail::cpu {

// cuvette-as renames every `extern __shared__` array, and its initializer, to these.
extern "C" void cuvette_initialize_dynamic_shared() {}
alignas(1024) thread_local std::byte dynamic_shared[device_properties{}.max_shared_bytes] asm(
    "cuvette_dynamic_shared");  // NOLINT(misc-use-internal-linkage)

namespace {

/// How far from a shared array an address is still taken to be an index into it.
constexpr std::size_t shared_reach = sizeof dynamic_shared;

std::vector<simt::region> shared_regions(const program_layout& program, const geometry& shape) {
  const auto dynamic = reinterpret_cast<std::uintptr_t>(dynamic_shared);
  std::vector<simt::region> regions = program.shared_arrays;
  std::erase_if(regions, [&](const simt::region& each) { return each.address == dynamic; });
  regions.push_back({dynamic, shape.shared_bytes, simt::region_kind::dynamic_shared, "(dynamic)"});
  return regions;
}

}  // namespace

host_kernel::host_kernel(const geometry& shape, const backend::kernel_resources& known)
    : shape_(shape),
      program_(layout()),
      resources_(known),
      buffers_(allocated_regions()),
      shared_(shared_regions(program_, shape)) {}

const simt::region* host_kernel::region_near(simt::memory_space space, std::uintptr_t address) {
  if (space == simt::memory_space::global) {
    return program_.image.holds(address, 1) ? variable_near(address)
                                            : buffers_.nearest(address, allocation_margin);
  }
  const simt::region* array = shared_.nearest(address, shared_reach);
  // Nothing else tells which of the program's arrays are this kernel's.
  if (array != nullptr && array->kind == simt::region_kind::static_shared &&
      array->holds(address, 1) && touched_arrays_.insert(array).second) {
    resources_.static_shared_bytes += array->size;
    backend::require_kernel_accepts(shape_, resources_);
  }
  return array;
}

const simt::region* host_kernel::variable_near(std::uintptr_t address) const {
  // Outside the writable part lie constants that have no symbol, and so no known bounds.
  if (!program_.writable.holds(address, 1)) return &program_.image;
  return program_.variables.nearest(address, program_.writable.size);
}

simt::memory_space space_of(const program_layout& program, std::uintptr_t address) {
  return program.thread_storage.distance_to(address) <= shared_reach ? simt::memory_space::shared
                                                                     : simt::memory_space::global;
}

}  // namespace cuvette::detail::cpu
