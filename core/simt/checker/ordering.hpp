#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "simt/events.hpp"

namespace cuvette::detail::simt {

/// Who made an access, and when. Time advances with each act of synchronization, from 1.
struct stamp {
  std::uint32_t time = 0;
  std::uint32_t block = 0;
  code_site site = 0;
  std::uint16_t thread = 0;
  // Packed, since each word of memory keeps five stamps.
  memory_operation operation : 4 = memory_operation::load;
  memory_order order : 4 = memory_order::weak;
  memory_scope scope = memory_scope::device;

  explicit operator bool() const { return time != 0; }
};

/// Decides whether a GPU would order an earlier access before what a thread does now.
///
/// Barriers and warps are followed exactly. For fences and atomics it errs towards silence: a
/// thread that sees one release is taken to have seen all earlier ones, whatever their flag. That
/// makes ordering transitive at a constant cost, where vector clocks grow with the grid.
class ordering {
 public:
  explicit ordering(int threads) : threads_(threads) {}

  std::uint32_t now() const { return now_; }
  bool precedes(const stamp& earlier, int thread) const;

  void begin_block(std::uint32_t block);
  void barrier();
  void warp_met(lane_group threads, bool orders_writes);
  void fence(memory_scope scope);

  /// The two halves of an atomic, or of a volatile access to global memory.
  void acquire(int thread, std::uintptr_t flag);
  void release(int thread, std::uintptr_t flag);

 private:
  /// For each lane of a thread's warp, the time up to which its accesses are ordered.
  using lane_times = std::array<std::uint32_t, 32>;

  struct knowledge {
    lane_times reads{};
    lane_times writes{};
    std::uint32_t horizon = 0;    ///< releases up to this time have been acquired
    std::uint32_t changed = 0;    ///< when the lane times last did
    std::uint32_t published = 0;  ///< when this thread last made a `publication`
  };

  /// What a thread was ordered after when it followed a fence with an atomic.
  struct publication {
    std::uint32_t time;
    std::uint32_t barrier;
    std::uint32_t block_fence;
    std::uint32_t device_fence;
    int thread;
    lane_times lanes;
  };

  bool published(const stamp& earlier, std::uint32_t horizon) const;

  std::vector<knowledge> threads_;
  std::uint32_t now_ = 1;
  std::uint32_t block_ = 0;
  std::uint32_t barrier_ = 0;
  std::uint32_t block_fence_ = 0;
  std::uint32_t device_fence_ = 0;
  std::unordered_map<std::uintptr_t, std::uint32_t> released_;
  std::unordered_map<std::uint32_t, std::vector<publication>> publications_;  // by block
};

}  // namespace cuvette::detail::simt
