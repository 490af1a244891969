#pragma once

#include <set>

#include "cpu/symbols.hpp"
#include "simt/kernel.hpp"

namespace cuvette::detail::cpu {

/// A kernel that g++ compiled into this program, for the time of one launch.
class host_kernel final : public simt::kernel {
 public:
  host_kernel(const geometry& shape, const backend::kernel_resources& known);

  /// The region that holds an address, or that it has strayed from; null if none is near. Throws
  /// `launch_error` once the static shared arrays that the kernel has touched pass a limit.
  const simt::region* region_near(simt::memory_space space, std::uintptr_t address);

  simt::source_place source_line(simt::code_site site) const override {
    return cpu::source_line(site);
  }

  /// The instrumented build keeps code in source order.
  bool comes_after(simt::code_site site, simt::code_site other) const override {
    return site > other;
  }

  backend::kernel_resources resources() const override { return resources_; }

 private:
  const simt::region* variable_near(std::uintptr_t address) const;

  const geometry& shape_;
  const program_layout& program_;
  backend::kernel_resources resources_;
  simt::region_map buffers_;
  simt::region_map shared_;
  std::set<const simt::region*> touched_arrays_;
};

/// g++ knows one address space, but shared memory is in or near the thread-local storage.
simt::memory_space space_of(const program_layout& program, std::uintptr_t address);

}  // namespace cuvette::detail::cpu
