#pragma once

#include <cuvette/detail/function_ref.hpp>
#include <cuvette/detail/simt.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

// What an executor tells of a launch, one warp instruction at a time.
namespace cuvette::detail::simt {

inline constexpr int warp_size = 32;

/// A place in a kernel's code. Only its executor knows what the number means.
using code_site = std::uint32_t;

enum class memory_space : std::uint8_t { global, shared };

enum class memory_order : std::uint8_t {
  weak,          ///< an ordinary load or store
  asynchronous,  ///< one by a copy that goes on beside its thread, until it has landed
  volatile_access,
  relaxed,  ///< atomic, and no fence
  acquire,
  release,
  acquire_release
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

  int first_thread() const { return warp * warp_size + std::countr_zero(lanes); }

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

  bool operator==(const access_form&) const = default;

  bool atomic() const { return order >= memory_order::relaxed; }

  /// PTX treats volatile accesses as relaxed ones.
  bool strong() const { return order >= memory_order::volatile_access; }
  bool reads_only() const { return operation == memory_operation::load; }
  bool is_plain_store() const {
    return operation == memory_operation::store && order != memory_order::asynchronous && !atomic();
  }
  bool reaches_other_blocks() const {
    return space == memory_space::global && scope == memory_scope::device;
  }
};

/// One lane's part of a memory instruction.
struct lane_access {
  int thread;
  code_site site;
  access_form form;
  std::size_t size;
  std::uintptr_t address;
};

struct region;

using lane_addresses = std::array<std::uintptr_t, warp_size>;

struct memory_instruction {
  lane_group threads;
  code_site site;
  access_form form;
  std::size_t size;                 ///< in bytes, for each lane
  const lane_addresses& addresses;  ///< by lane
  const region& where;              ///< holds all of them

  /// Whether a lane stores what its address holds already. Without it, the addresses are the
  /// host's, and tell by the thread's next store or wait.
  function_ref<bool(int lane)> stores_same{};

  bool may_read_unwritten = false;  ///< as a library or an optimizer does that then drops the value

  bool is_contiguous = false;   ///< all 32 lanes, one after another
  bool may_store_same = false;  ///< as a library does in its own scratch

  lane_access of_lane(int lane) const {
    return {threads.warp * warp_size + lane, site, form, size, addresses[lane]};
  }
};

/// A barrier other than the block's own: a numbered one, or the address of an `mbarrier`.
using barrier_key = std::uint32_t;

struct barrier_place {
  code_site site;
  bool is_aligned = true;  ///< all must reach it at one site, as with `__syncthreads`
};

/// Watches one launch. Every event belongs to the block that was begun or resumed last.
class observer {
 public:
  observer() = default;
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;
  virtual ~observer() = default;

  /// Other blocks may be resident, and wait.
  virtual void begin_block(std::int64_t block) = 0;
  virtual void resume_block(std::int64_t /*block*/) {}
  virtual void end_block() = 0;

  /// Called before the access takes place. Local memory is not reported.
  virtual void access(const memory_instruction& instruction) = 0;

  /// An asynchronous access is over: for its own threads, or for those that pass `barrier` once
  /// that completes.
  virtual void land(const memory_instruction& /*copy*/, std::optional<barrier_key> /*barrier*/) {}

  virtual void fence(lane_group /*threads*/, memory_scope /*scope*/) {}
  virtual void warp_met(lane_group /*threads*/, warp_operation /*operation*/) {}

  /// `place` is given for one that no live thread may skip.
  virtual void reach_barrier(lane_group /*threads*/, std::optional<barrier_place> /*place*/) {}
  virtual void release_barrier() = 0;

  /// Those who pass a barrier come after all who had arrived when it last completed.
  virtual void arrive(lane_group /*threads*/, barrier_key /*barrier*/) {}
  virtual void complete(barrier_key /*barrier*/) {}
  virtual void pass(lane_group /*threads*/, barrier_key /*barrier*/) {}

  virtual void exit(lane_group /*threads*/) {}
};

}  // namespace cuvette::detail::simt
