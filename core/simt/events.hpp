#pragma once

#include <cuvette/detail/function_ref.hpp>
#include <cuvette/detail/simt.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

// What an executor tells of a launch, one warp instruction at a time.
namespace cuvette::detail::simt {

inline constexpr int warp_size = 32;
inline constexpr int warpgroup_size = 4 * warp_size;

/// A place in a kernel's code. Only its executor knows what the number means.
using code_site = std::uint32_t;

enum class memory_space : std::uint8_t { global, shared };

enum class memory_order : std::uint8_t {
  weak,          ///< an ordinary load or store
  asynchronous,  ///< one by a copy that goes on beside its thread, until it has landed
  bulk,          ///< the same by the copy engine, which works in PTX's asynchronous proxy
  tensor_core,   ///< a read by `wgmma`, which does so too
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
  bool asynchronous() const { return order != memory_order::weak && !strong(); }
  bool by_other_proxy() const { return asynchronous() && order != memory_order::asynchronous; }
  bool is_plain_store() const {
    return operation == memory_operation::store && !asynchronous() && !atomic();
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

struct byte_range {
  std::uintptr_t first;
  std::size_t size;
};

/// In place of a block's index.
inline constexpr std::int64_t this_block = -1;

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
  bool is_mbarrier = false;     ///< what it orders is told by other events
  bool needs_no_fence = false;  ///< across the proxies, as a library's choice of a bulk copy

  std::int64_t home = this_block;  ///< whose shared memory it is

  /// The bytes of the one lane of a bulk copy or a `wgmma`. `size` is then that of an element.
  std::span<const byte_range> pieces{};

  lane_access of_lane(int lane) const {
    return {threads.warp * warp_size + lane, site, form, size, addresses[lane]};
  }
};

/// An access to local or constant memory, which only the tracer hears of.
struct private_access {
  unsigned lanes;
  code_site site;
  access_form form;
  std::size_t size;
  const lane_addresses& addresses;  ///< one local variable has the same in all lanes
  bool is_local;
};

/// A barrier other than the block's own.
struct barrier_key {
  std::uint32_t id;  ///< its number, or the address of an `mbarrier`
  std::int64_t home = this_block;
  const region* where = nullptr;  ///< of an `mbarrier`
};

/// A line of asynchronous operations, which are waited for in numbered groups and in order.
struct queue_key {
  enum class work : std::uint8_t { bulk_reads, bulk_writes, products };

  work kind;
  int owner;  ///< a thread or a warpgroup

  auto operator<=>(const queue_key&) const = default;
};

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

  /// Other blocks may be resident, and wait. Those of a cluster all begin before any of them runs,
  /// and end after all have exited.
  virtual void begin_block(std::int64_t block) = 0;
  virtual void resume_block(std::int64_t /*block*/) {}
  virtual void end_block() = 0;

  /// Called before the access takes place. Local memory is not reported.
  virtual void access(const memory_instruction& instruction) = 0;
  virtual void access_private(const private_access& /*access*/) {}

  /// These lanes have gone through so many sites in a row. Only the tracer is told.
  virtual void ran(lane_group /*threads*/, code_site /*first*/, std::uint32_t /*count*/) {}

  /// An asynchronous access is over: for its own threads, or for those that pass `barrier` once
  /// that completes.
  virtual void land(const memory_instruction& /*copy*/, std::optional<barrier_key> /*barrier*/) {}

  /// The accesses from here to the next `signal` or `enqueue` are one asynchronous operation. It is
  /// over for those who pass the barrier's current phase, or who await its group or a later one.
  virtual void begin_operation() {}
  virtual void signal(barrier_key /*barrier*/) {}
  virtual void enqueue(queue_key /*queue*/, std::uint32_t /*group*/) {}
  virtual void await(lane_group /*threads*/, code_site /*site*/, queue_key /*queue*/,
                     std::uint32_t /*group*/) {}

  virtual void fence(lane_group /*threads*/, memory_scope /*scope*/) {}
  virtual void proxy_fence(lane_group /*threads*/, code_site /*site*/, memory_space /*space*/) {}
  virtual void warp_met(lane_group /*threads*/, warp_operation /*operation*/) {}

  /// `place` is given for one that no live thread may skip.
  virtual void reach_barrier(lane_group /*threads*/, std::optional<barrier_place> /*place*/) {}
  virtual void release_barrier() = 0;

  /// Those who pass a barrier come after all who had arrived when it last completed. A relaxed
  /// arrival stands only for what a fence has put before it.
  virtual void arrive(lane_group /*threads*/, barrier_key /*barrier*/, memory_order /*order*/) {}
  virtual void complete(barrier_key /*barrier*/) {}
  virtual void pass(lane_group /*threads*/, code_site /*site*/, barrier_key /*barrier*/) {}

  virtual void exit(lane_group /*threads*/) {}

  /// Where the block's last thread has exited, if the executor knows.
  virtual void last_exit(code_site /*site*/) {}
};

}  // namespace cuvette::detail::simt
