#include "simt/checker/ordering.hpp"

#include <algorithm>
#include <utility>

namespace cuvette::detail::simt {
namespace {

/// Stands for every flag at once. A thread's atomics go there once it has made several since its
/// fence, which keeps a histogram from costing a publication for each bin.
constexpr std::uintptr_t any_flag = 0;
constexpr int most_flags = 8;

}  // namespace

bool ordering::warp_view::sees(int thread, const deed& earlier) const {
  if (earlier.thread == thread || earlier.time <= barrier) return true;
  if (earlier.thread / warp_size != thread / warp_size) return false;
  if (earlier.time <= (earlier.weak_read ? reads : writes)) return true;
  if (!lanes) return false;
  const auto& table = earlier.weak_read ? lanes->reads : lanes->writes;
  return earlier.time <= table[thread % warp_size][earlier.thread % warp_size];
}

bool ordering::act::follows(const deed& earlier) const {
  if (earlier.time > time || earlier.asynchronous) return false;
  if (earlier.time <= view.barrier) return true;
  if (earlier.thread / warp_size != threads.warp) return false;
  bool seen = (threads.lanes >> earlier.thread % warp_size & 1) != 0;
  if (!seen) threads.for_each_thread([&](int thread) { seen |= view.sees(thread, earlier); });
  return seen;
}

bool ordering::is_published(const block_record& record, const deed& earlier,
                            const knowledge& known) {
  const auto first_fence = first_since(record.fences, earlier.time);
  const auto is_fenced_for = [&](const publication& release) {
    for (auto fence = first_fence; fence != record.fences.end() && fence->time < release.time;
         ++fence) {
      if (release.wide && !fence->wide) continue;
      bool joins = false;
      // Only a lane of its own warp, or a barrier, can put an access before a fence.
      if (earlier.time > fence->view.barrier && earlier.thread / warp_size != fence->threads.warp)
        continue;
      fence->threads.for_each_thread([&](int thread) {
        joins = joins ||
                (fence->view.sees(thread, earlier) && release.follows({fence->time, thread, true}));
      });
      if (joins) return true;
    }
    return false;
  };
  const auto covers = [&](const publication& each) {
    if (each.kind == release_kind::copy)
      return each.time == earlier.time && known.has(each.channel, each.due);
    return each.follows(earlier) && known.has(each.channel, each.time) &&
           (each.kind == release_kind::own || earlier.needs_no_fence || is_fenced_for(each));
  };
  // Only a publication of its own moment stands for an asynchronous access.
  return std::any_of(first_since(record.publications, earlier.time),
                     earlier.asynchronous ? first_since(record.publications, earlier.time + 1)
                                          : record.publications.end(),
                     covers);
}

bool ordering::precedes(const deed& earlier, int thread) const {
  const std::int64_t block = block_at(earlier.time);
  const bool is_own = block == block_->index;
  if (is_own && !earlier.asynchronous &&
      (earlier.time <= block_->barrier ||
       block_->warps[thread / warp_size].sees(thread, earlier))) {
    return true;
  }
  return !block_->threads.empty() && is_known(earlier, block_->threads[thread].known[acquired]);
}

bool ordering::is_known(const deed& earlier, const knowledge& known) const {
  if (known.empty()) return false;
  const std::int64_t block = block_at(earlier.time);
  if (const auto live = resident_.find(block); live != resident_.end())
    return is_published(live->second, earlier, known);
  const auto ended = ended_.find(block);
  return ended != ended_.end() && is_published(ended->second, earlier, known);
}

knowledge ordering::known_to(lane_group threads) const {
  knowledge all;
  if (!block_->threads.empty())
    threads.for_each_thread(
        [&](int thread) { all.merge(block_->threads[thread].known[acquired]); });
  return all;
}

bool ordering::has_heard_of(std::int64_t block, int thread) const {
  const knowledge known = known_to(lane_group::of_thread(thread));
  return std::ranges::any_of(resident_.at(block).publications, [&](const publication& each) {
    return known.has(each.channel, each.due);
  });
}

std::int64_t ordering::block_at(moment time) const {
  if (time >= turns_.back().began) return turns_.back().block;
  return std::ranges::upper_bound(turns_, time, {}, &turn::began)[-1].block;
}

void ordering::begin_block(std::int64_t block) {
  resident_[block].index = block;
  resume_block(block);
}

void ordering::resume_block(std::int64_t block) {
  block_ = &resident_.at(block);
  turns_.push_back({++now_, block});
}

void ordering::end_block() {
  const std::int64_t index = block_->index;
  if (std::ranges::any_of(block_->publications, &act::wide))
    ended_[index] = std::move(static_cast<block_record&>(*block_));
  resident_.erase(index);
  block_ = nullptr;
}

ordering::thread_state& ordering::state_of(int thread) {
  if (block_->threads.empty()) block_->threads.resize(threads_);
  return block_->threads[thread];
}

/// Among the threads from `first` on whose lanes are in the mask.
void ordering::share_knowledge(int first, int count, unsigned lanes) {
  if (block_->threads.empty()) return;
  const auto for_each_state = [&](const auto& visit) {
    for (int thread = first; thread < std::min(first + count, threads_); ++thread) {
      if ((lanes >> thread % warp_size & 1) != 0) visit(block_->threads[thread].known);
    }
  };
  for (std::size_t each = 0; each < parts; ++each) {
    knowledge all;
    const knowledge* last = nullptr;
    for_each_state([&](const auto& known) {
      if (last == nullptr || *last != known[each]) all.merge(known[each]);
      last = &known[each];
    });
    for_each_state([&](auto& known) { known[each] = all; });
  }
}

void ordering::barrier() {
  block_->barrier = block_->last_event = now_++;
  share_knowledge(0, threads_, ~0U);
}

void ordering::warp_met(lane_group threads, bool orders_writes) {
  warp_view& view = block_->warps[threads.warp];
  if (threads.lanes == ~0U && (orders_writes || !view.lanes)) {
    view = {.writes = orders_writes ? now_ : view.writes, .reads = now_};
  } else {
    if (!view.lanes) view.lanes = std::make_shared<lane_table>();
    if (view.lanes.use_count() > 1) view.lanes = std::make_shared<lane_table>(*view.lanes);
    const auto join = [&](auto& table) {
      std::array<moment, warp_size> merged{};
      for_each_lane(threads.lanes, [&](int lane) {
        for_each_lane(~threads.lanes, [&](int absent) {
          merged[absent] = std::max(merged[absent], table[lane][absent]);
        });
        merged[lane] = now_;
      });
      for_each_lane(threads.lanes, [&](int lane) { table[lane] = merged; });
    };
    join(view.lanes->reads);
    if (orders_writes) join(view.lanes->writes);
  }
  block_->last_event = now_++;
  share_knowledge(threads.warp * warp_size, warp_size, threads.lanes);
}

ordering::act ordering::act_of(lane_group threads, bool wide) const {
  act now{now_, threads, wide, block_->warps[threads.warp]};
  now.view.barrier = block_->barrier;
  return now;
}

void ordering::fence(lane_group threads, memory_scope scope) {
  const bool wide = scope == memory_scope::device;
  has_fenced_ = true;
  block_->fences.push_back(act_of(threads, wide));
  block_->has_wide_fence |= wide;
  block_->last_event = now_++;
  if (block_->threads.empty()) return;
  threads.for_each_thread([&](int thread) {
    auto& known = block_->threads[thread].known;
    known[acquired].merge(std::exchange(known[seen_in_block], {}));
    if (wide) known[acquired].merge(std::exchange(known[seen_on_device], {}));
  });
}

void ordering::read_flag(int thread, std::uintptr_t flag, access_form form) {
  const bool acquires =
      form.order == memory_order::acquire || form.order == memory_order::acquire_release;
  const auto take = [&](const channel_map& flags, part pending) {
    for (const std::uintptr_t address : {flag, any_flag}) {
      if (const auto found = flags.find(address); found != flags.end())
        state_of(thread).known[acquires ? acquired : pending].merge(found->second.published);
    }
  };
  take(block_->flags, seen_in_block);
  if (form.reaches_other_blocks()) take(wide_flags_, seen_on_device);
}

void ordering::write_flag(int thread, std::uintptr_t flag, access_form form) {
  const bool releases = form.order >= memory_order::release;
  if (!releases) {
    thread_state& state = state_of(thread);
    if (state.counting_since <= block_->last_event) {
      state.counting_since = now_;
      state.flags = 0;
    }
    if (state.flags > most_flags) return;
    if (++state.flags > most_flags) flag = any_flag;
  }
  const release_kind kind = releases ? release_kind::own : release_kind::after_fence;
  const lane_group self = lane_group::of_thread(thread);
  add_publication(block_->flags[flag], self, false, kind);
  if (form.reaches_other_blocks() && (releases || block_->has_wide_fence))
    add_publication(wide_flags_[flag], self, true, kind);
  has_flags_ = true;
  ++now_;
}

void ordering::add_publication(channel& to, lane_group threads, bool wide, release_kind kind) {
  if (to.id == 0) to.id = ++channels_;
  block_->publications.push_back({act_of(threads, wide), to.id, kind, now_});
  to.published.merge(known_to(threads));
  to.published.merge({to.id, now_});
}

ordering::channel& ordering::channel_of(barrier_key key) {
  return (key.home == this_block ? *block_ : resident_.at(key.home)).barriers[key.id];
}

void ordering::arrive(lane_group threads, barrier_key key, memory_order order) {
  add_publication(channel_of(key), threads, false,
                  order == memory_order::relaxed ? release_kind::after_fence : release_kind::own);
  ++now_;
}

void ordering::signal(barrier_key key) {
  add_publication(channel_of(key), {}, false, release_kind::copy);
  ++now_;
}

void ordering::complete(barrier_key key) {
  channel& barrier = channel_of(key);
  barrier.completed = barrier.published;
}

void ordering::pass(lane_group threads, barrier_key key) {
  acquire(threads, channel_of(key).completed);
}

void ordering::enqueue(queue_key key, std::uint32_t group) {
  queue& line = block_->queues[key];
  if (line.id == 0) line.id = ++channels_;
  const moment due = line.groups.try_emplace(group, now_).first->second;
  block_->publications.push_back({act_of({}, false), line.id, release_kind::copy, due});
  ++now_;
}

void ordering::await(lane_group threads, queue_key key, std::uint32_t group) {
  const queue& line = block_->queues[key];
  if (const auto later = line.groups.upper_bound(group); later != line.groups.begin())
    acquire(threads, {line.id, std::prev(later)->second});
}

void ordering::acquire(lane_group threads, const knowledge& news) {
  knowledge before;
  knowledge after = news;
  threads.for_each_thread([&](int thread) {
    knowledge& known = state_of(thread).known[acquired];
    if (known != before) {
      after = before = known;
      after.merge(news);
    }
    known = after;
  });
}

}  // namespace cuvette::detail::simt
