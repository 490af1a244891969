#pragma once

#include <map>
#include <memory>

#include "ptx/code/context.hpp"
#include "ptx/code/program.hpp"

// The state of running threads.
namespace cuvette::detail::ptx {

/// One call, by some lanes of a warp.
struct frame {
  call_path* path;
  frame* caller;
  u32 call;  ///< the caller's instruction
  u64 depth;
  unsigned lanes;  ///< that have not yet returned
  std::vector<row> rows;
  std::vector<std::byte> local;        ///< one lane's after another's
  std::map<slot, unsigned> undefined;  ///< lanes of registers that hold what an absent lane gave

  /// The `wgmma` that has last written a register, or the one that was moved into it.
  struct product {
    u32 group = 0;
    simt::code_site site = 0;
  };
  std::vector<product> products;  ///< by row; empty if there have been none

  const routine& code() const { return *path->code; }
  std::byte* local_of(int lane) { return local.data() + std::size_t{code().local_bytes} * lane; }
  simt::code_site site_of(const instruction& in) const {
    return path->first_site + static_cast<u32>(&in - code().code.data());
  }
};

enum class group_state : u8 {
  ready,
  yielded,   ///< until the warp's next turn
  meeting,   ///< other lanes of its warp
  arriving,  ///< at a barrier, which the rest of its warp has yet to reach
  waiting    ///< at a barrier, for other warps
};

/// Lanes that are at one instruction of one call.
struct group {
  frame* call;
  u32 at;
  unsigned lanes;
  group_state state = group_state::ready;
  u8 barrier = 0;

  const instruction& next() const { return call->code().code[at]; }
  simt::code_site site() const { return call->path->first_site + at; }
};

/// One side of an asynchronous copy that has not been waited for. Its bytes were moved at once.
struct pending_copy {
  simt::code_site site;
  simt::access_form form;
  std::size_t size;
  unsigned lanes;
  simt::lane_addresses addresses;
  const simt::region* where;
  std::array<u32, warp_size> group;  ///< for each lane, how many it had committed before
};

struct copy_queue {
  std::vector<pending_copy> copies;
  std::array<u32, warp_size> committed{};
};

/// A warp's part in the products of its warpgroup. Groups count from 1.
struct product_queue {
  u32 committed = 0;
  u32 latest = 0;    ///< the group of its latest product
  u32 finished = 0;  ///< the latest that it has waited for
  bool has_fenced = false;

  struct wait_for_some {
    simt::code_site site;
    u32 committed;
  };
  std::optional<wait_for_some> wait{};  ///< the latest

  bool is_busy() const { return latest > finished; }
};

struct warp {
  int index = 0;
  unsigned live = 0;
  std::vector<group> groups;

  // What lanes bring to a meeting, and who took part in the one that has just come about.
  alignas(64) std::array<u32, warp_size> members{};
  alignas(64) std::array<u64, warp_size> brought{};
  unsigned brought_undefined = 0;
  unsigned met = 0;

  /// The latest read that may have been a poll, since the latest branch back.
  struct poll {
    simt::code_site site;
    const simt::region* where;
    u64 address;
    const char* awaited = nullptr;  ///< if that is no memory
  };
  std::optional<poll> polled;
  std::optional<poll> spinning_on;  ///< the same, when it last made way
  int impatience = 0;
  u64 idle_looks = 0;  ///< at the clock, while it polled and no memory changed
  u64 idle_since = 0;  ///< the grid's count of changes
  bool stops_clock = false;

  /// The first shuffle from an absent lane, after which such values are followed.
  struct absence {
    simt::code_site site;
    int lane, source;
  };
  std::optional<absence> absent;

  copy_queue copies;
  std::array<u32, warp_size> bulk_groups{};  ///< that each lane has committed
  product_queue products;
  int registers = 0;  ///< of each thread, if `setmaxnreg` has changed that

  unsigned arrived_in_cluster = 0;  ///< lanes that have yet to wait for its barrier
  unsigned held_by_cluster = 0;     ///< those of them whose phase is not yet complete
};

/// Kernels see it only in the token of an arrival.
struct mbarrier {
  s64 expected : 21, pending : 21, bytes : 21;
  u64 phase : 1;
};
static_assert(sizeof(mbarrier) == 8);

/// What has been done to an mbarrier, for the message when its counts do not add up.
struct mbarrier_history {
  const simt::region* where;
  simt::code_site set_up;
  mbarrier state{};
  u64 phases = 0;  ///< that are complete

  // Of the current phase.
  std::optional<simt::code_site> arrival{}, announcement{}, copy{};
  s64 announced = 0, delivered = 0;  ///< in bytes
  bool was_seen = true;              ///< that it has begun

  /// The last arrival of a phase that both began and ended unseen.
  std::optional<simt::code_site> overrun{};
};

struct block_barrier {
  int arrived = 0;   ///< in warps
  int expected = 0;  ///< 0 for all that are live
  int threads = 0, votes = 0;
};

struct cluster;

struct block {
  cluster* peers = nullptr;
  u32 rank = 0;
  std::int64_t index = 0;
  std::array<u32, 3> coordinates{};
  std::vector<warp> warps;
  int live_warps = 0;
  std::vector<std::byte> shared;  ///< its arrays, without the gaps
  std::array<block_barrier, 16> barriers{};
  block_barrier released{};          ///< the one whose threads are just going on
  std::optional<u64> stuck_since{};  ///< the grid's count of changes when it was seen to be stuck
  std::map<u32, mbarrier_history> mbarriers;  ///< by offset
};

/// Blocks that are resident together. Without clusters, each has one to itself.
struct cluster {
  std::vector<block> blocks;  ///< by rank; their memory lasts until all have exited
  bool is_meeting = false;    ///< at its barrier

  /// It has the number after those of a block's barriers.
  simt::barrier_key barrier() const { return {16, blocks.front().index}; }
};

/// What `mode` holds for a barrier.
enum class barrier_mode : u8 { syncthreads, sync, arrive };

}  // namespace cuvette::detail::ptx
