#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "simt/checker/knowledge.hpp"
#include "simt/events.hpp"

namespace cuvette::detail::simt {

/// An earlier access, as far as its order matters. Its time tells its block.
struct deed {
  moment time;
  int thread;
  bool weak_read = false;
  bool asynchronous = false;
  bool needs_no_fence = false;  ///< it is only to be over, and not to be seen
};

/// Those of a list in the order of time, from some moment on.
template <class Acts>
auto first_since(const Acts& acts, moment time) {
  return std::ranges::partition_point(acts, [&](const auto& each) { return each.time < time; });
}

/// Decides, by PTX's memory model, whether an earlier access is ordered before what a thread of the
/// current block does now.
///
/// Barriers and warps order accesses directly. Anything else takes a release and its acquire: a
/// fence and then a strong write on one side, and a strong read and then a fence on the other. A
/// barrier between the fence and the access may hand either half to another thread.
class ordering {
 public:
  explicit ordering(int threads) : threads_(threads) {}

  moment now() const { return now_; }
  moment block_resumed() const { return turns_.back().began; }
  moment last_barrier() const { return block_->barrier; }
  std::int64_t block_at(moment time) const;
  bool has_fenced() const { return has_fenced_; }
  bool block_has_fenced() const { return !block_->fences.empty(); }
  bool has_flags() const { return has_flags_; }

  bool precedes(const deed& earlier, int thread) const;

  /// The same for one who knows just this. It may be of any block.
  bool is_known(const deed& earlier, const knowledge& known) const;
  knowledge known_to(lane_group threads) const;

  /// Whether the thread comes after anything that a resident block did.
  bool has_heard_of(std::int64_t block, int thread) const;

  /// Whether some thread ran a proxy fence after the write, and before what this one does now.
  bool is_fenced_across_proxies(const deed& write, int thread, memory_space space) const;
  std::optional<code_site> latest_proxy_fence(memory_space space) const;
  void proxy_fence(lane_group threads, code_site site, memory_space space);

  void begin_block(std::int64_t block);
  void resume_block(std::int64_t block);
  void end_block();
  void barrier();
  void warp_met(lane_group threads, bool orders_writes);
  void fence(lane_group threads, memory_scope scope);

  /// The two halves of a strong access. The first has nothing to do until there are flags, and the
  /// second unless it releases or its block has fenced.
  void read_flag(int thread, std::uintptr_t flag, access_form form);
  void write_flag(int thread, std::uintptr_t flag, access_form form);

  void arrive(lane_group threads, barrier_key key, memory_order order);
  void complete(barrier_key key);
  void pass(lane_group threads, barrier_key key);

  /// These publish the accesses of this moment, and nothing else of their threads.
  void signal(barrier_key key);
  void enqueue(queue_key key, std::uint32_t group);

  void await(lane_group threads, queue_key key, std::uint32_t group);

  void tick() { ++now_; }

 private:
  /// For each lane, the times up to which the other lanes' writes and weak reads are before it.
  struct lane_table {
    std::array<std::array<moment, warp_size>, warp_size> writes{}, reads{};
  };

  /// What barriers and meetings of the warp put before the lanes of one warp.
  struct warp_view {
    moment barrier = 0;
    moment writes = 0;  ///< of all lanes
    moment reads = 0;
    std::shared_ptr<lane_table> lanes{};  ///< after meetings of some; copied before a change

    bool sees(int thread, const deed& earlier) const;
  };

  /// A fence, or the write half of a release, by some lanes.
  struct act {
    moment time;
    lane_group threads;
    bool wide;  ///< of the device's scope
    warp_view view;

    bool follows(const deed& earlier) const;
  };

  enum class release_kind : std::uint8_t { after_fence, own, copy };
  struct publication : act {
    channel_id channel;
    release_kind kind;
    moment due;  ///< on its channel. The operations of a group share that of the first.
  };

  struct fence_of_proxies : act {
    code_site site;
    knowledge known;
  };

  /// Kept beyond a block's end, if another block can acquire any of it.
  struct block_record {
    std::vector<act> fences;
    std::vector<publication> publications;
  };

  struct channel {
    channel_id id = 0;
    knowledge published{};
    knowledge completed{};  ///< by a barrier's latest phase
  };
  using channel_map = std::unordered_map<std::uintptr_t, channel>;

  struct queue {
    channel_id id = 0;
    std::map<std::uint32_t, moment> groups;  ///< when each was begun
  };

  /// What a thread knows, and what it has seen and would know after a fence of either scope.
  enum part : std::uint8_t { acquired, seen_in_block, seen_on_device, parts };

  struct thread_state {
    std::array<knowledge, parts> known;
    moment counting_since = 0;
    int flags = 0;  ///< that it has written since then
  };

  struct block_state : block_record {
    std::int64_t index = 0;
    moment barrier = 0;
    moment last_event = 0;  ///< a fence, a barrier or a meeting
    bool has_wide_fence = false;
    std::array<warp_view, 32> warps{};
    std::vector<thread_state> threads;  ///< empty until one acquires or publishes
    channel_map flags, barriers;
    std::map<queue_key, queue> queues;
  };

  struct turn {
    moment began;
    std::int64_t block;
  };

  thread_state& state_of(int thread);
  channel& channel_of(barrier_key key);
  void acquire(lane_group threads, const knowledge& news);
  act act_of(lane_group threads, bool wide) const;
  void share_knowledge(int first, int count, unsigned lanes);
  void add_publication(channel& to, lane_group threads, bool wide, release_kind kind);
  static bool is_published(const block_record& record, const deed& earlier, const knowledge& known);

  int threads_;
  moment now_ = 1;
  bool has_fenced_ = false;
  bool has_flags_ = false;
  channel_id channels_ = 0;
  std::vector<turn> turns_;
  std::unordered_map<std::int64_t, block_state> resident_;
  block_state* block_ = nullptr;
  channel_map wide_flags_;
  std::unordered_map<std::int64_t, block_record> ended_;
  std::array<std::vector<fence_of_proxies>, 2> proxy_fences_;  // by space, of all blocks
};

}  // namespace cuvette::detail::simt
