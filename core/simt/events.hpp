#pragma once

#include <cuvette/detail/simt.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

// What an executor tells of a launch, one warp instruction at a time.
namespace cuvette::detail::simt {

inline constexpr int warp_size = 32;

/// A place in a kernel's code. Only its executor knows what the number means.
using code_site = std::uint32_t;

enum class memory_space : std::uint8_t { global, shared };

enum class memory_order : std::uint8_t {
  weak,  ///< an ordinary load or store
  volatile_access,
  relaxed  ///< atomic, and no fence
};

/// Calls `visit(lane)` for each set bit, from the lowest.
template <class Visit>
void for_each_lane(unsigned lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// The threads that execute an instruction together.
struct lane_group {
  int warp = 0;        ///< within its block
  unsigned lanes = 0;  ///< a bit each

  static lane_group of_thread(int thread) { return {thread / warp_size, 1U << thread % warp_size}; }

  /// Calls `visit` with each thread's linear index in its block.
  template <class Visit>
  void for_each_thread(const Visit& visit) const {
    for_each_lane(lanes, [&](int lane) { visit(warp * warp_size + lane); });
  }
};

/// What the lanes of a memory instruction have in common.
struct access_form {
  memory_operation operation = memory_operation::load;
  memory_space space = memory_space::global;
  memory_order order = memory_order::weak;
  memory_scope scope = memory_scope::device;

  bool atomic() const { return order == memory_order::relaxed; }
  bool reads_only() const { return operation == memory_operation::load; }
};

/// One lane's part of a memory instruction.
struct lane_access {
  int thread;
  code_site site;
  access_form form;
  std::size_t size;
  std::uintptr_t address;
};

struct memory_instruction {
  lane_group threads;
  code_site site;
  access_form form;
  std::size_t size;                           ///< in bytes, for each lane
  std::span<const std::uintptr_t> addresses;  ///< one for each of the lanes, from the lowest

  template <class Visit>
  void for_each_access(const Visit& visit) const {
    std::size_t next = 0;
    threads.for_each_thread(
        [&](int thread) { visit(lane_access{thread, site, form, size, addresses[next++]}); });
  }
};

/// Watches one launch, a block at a time. An exception from any member ends the launch.
class observer {
 public:
  observer() = default;
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;
  virtual ~observer() = default;

  virtual void begin_block(std::int64_t block) = 0;
  virtual void end_block() = 0;

  /// Called before the access takes place. Local memory is not reported.
  virtual void access(const memory_instruction& instruction) = 0;

  /// Here `size` is the alignment that the addresses lack.
  virtual void misaligned(const memory_instruction& /*instruction*/) {}

  virtual void fence(lane_group /*threads*/, memory_scope /*scope*/) {}
  virtual void warp_met(lane_group /*threads*/, warp_operation /*operation*/) {}
  virtual void reach_barrier(lane_group /*threads*/, code_site /*site*/) {}
  virtual void release_barrier() = 0;
  virtual void exit(lane_group /*threads*/) {}
};

}  // namespace cuvette::detail::simt
