#pragma once

#include <optional>
#include <set>
#include <string>

#include "cpu/memory.hpp"
#include "cpu/symbols.hpp"
#include "simt/checker/barriers.hpp"
#include "simt/checker/shadow.hpp"

namespace cuvette::detail::cpu {

/// The kernel sanitizer. It throws a `kernel_fault` at the first fault in a launch.
class checker final : public observer {
 public:
  explicit checker(const geometry& shape);

  void begin_block(std::int64_t block) override;
  void end_block() override;
  void access(const memory_access& access) override;
  void misaligned(const memory_access& access) override;
  void fence(fence_scope scope) override;
  void suspend_thread() override;
  void warp_met(int warp, unsigned lanes, warp_operation operation) override;
  void reach_barrier(int thread, code_site site) override;
  void release_barrier() override;
  void exit_thread(int thread) override;

 private:
  struct located_access {
    memory_access what;
    bool shared;
  };

  bool require_in_bounds(const memory_access& access);
  void settle_last_read();
  void record(const located_access& access);
  void remember(std::array<stamp, 2>& slots, const stamp& latest) const;
  void report_unwritten_read();

  std::string element_at(std::uintptr_t address, std::size_t size);
  std::string describe(const memory_access& access, std::int64_t block) const;

  const geometry& shape_;
  const program_layout& program_;
  address_map addresses_;
  shadow_memory shadow_;
  ordering order_;
  barrier_checker barriers_;
  std::uint32_t block_ = 0;

  std::set<const region*> shared_arrays_;
  std::size_t static_shared_bytes_ = 0;

  // A loop around atomicCAS starts from a plain read, which the swap then validates. So a read
  // counts only once the thread's next step turns out to be something else.
  std::optional<located_access> last_read_;

  // Held until the next barrier: if another thread's write follows, the cause is a race instead.
  std::optional<memory_access> unwritten_read_;
};

}  // namespace cuvette::detail::cpu
