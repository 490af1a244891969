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

  std::array<copy_queue, 2> queues;  ///< of plain and of bulk copies
};

struct block_barrier {
  int arrived = 0;   ///< in warps
  int expected = 0;  ///< 0 for all that are live
  int threads = 0, votes = 0;
};

struct block {
  std::int64_t index = 0;
  std::array<u32, 3> coordinates{};
  std::vector<warp> warps;
  int live_warps = 0;
  std::vector<std::byte> shared;  ///< its arrays, without the gaps
  std::array<block_barrier, 16> barriers{};
  block_barrier released{};          ///< the one whose threads are just going on
  std::optional<u64> stuck_since{};  ///< the grid's count of changes when it was seen to be stuck
};

/// What `mode` holds for a barrier.
enum class barrier_mode : u8 { syncthreads, sync, arrive };

}  // namespace cuvette::detail::ptx
