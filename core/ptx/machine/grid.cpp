#include "ptx/machine/grid.hpp"

#include <algorithm>
#include <deque>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx {
namespace {

std::array<u32, 3> coordinates_of(std::int64_t index, extent size) {
  return {static_cast<u32>(index % size.x), static_cast<u32>(index / size.x % size.y),
          static_cast<u32>(index / size.x / size.y)};
}

/// Of all that decides what a block does next, but for memory that others can see.
u64 digest_of(const block& state) {
  u64 digest = 0;
  const auto add = [&](const void* bytes, std::size_t size) {
    digest =
        base::mix(digest + std::hash<std::string_view>{}({static_cast<const char*>(bytes), size}));
  };
  for (const warp& each : state.warps) {
    for (const group& lanes : each.groups) {
      const std::array<u32, 3> place{lanes.site(), lanes.lanes, static_cast<u32>(lanes.state)};
      add(place.data(), sizeof place);
      for (const frame* call = lanes.call; call != nullptr; call = call->caller) {
        add(call->rows.data(), call->code().rows * sizeof(row));
        add(call->local.data(), std::size_t{call->code().local_bytes} * warp_size);
      }
    }
  }
  return digest;
}

}  // namespace

simt::source_place launched_kernel::source_line(simt::code_site site) const {
  simt::source_place place = code.source_line(site);
  if (place.line == 0) place = launch_line_();
  if (place.line == 0) place = code.source_line(site, true);
  if (place.line != 0) return place;
  return {fmt::format("instruction {} of {} (-lineinfo would give its line)", site,
                      simt::function_name(code.kernel().name))};
}

grid::grid(const launched_kernel& its, const geometry& sides, const launch_options& how)
    : kernel(its),
      shape(sides),
      options(how),
      thread_indices(ceil_div(sides.block.count(), warp_size)) {
  for (simt::region each : its.code.shared_arrays()) {
    if (each.kind == simt::region_kind::dynamic_shared) each.size = shape.shared_bytes;
    shared.push_back({each, shared_bytes_});
    shared_bytes_ += each.size;
  }
  for (std::int64_t thread = 0; thread < shape.block.count(); ++thread) {
    const std::array<u32, 3> place = coordinates_of(thread, shape.block);
    for (int axis = 0; axis < 3; ++axis)
      thread_indices[thread / warp_size][axis].words[thread % warp_size] = place[axis];
  }
}

grid::~grid() {
  for (const allocation* each : freed) memory.release(*each);
}

std::string grid::name_thread(const block& in, const warp& of, int lane) const {
  return simt::name_thread(shape, in.index, of.index * warp_size + lane);
}

std::unique_ptr<block> grid::start_block(std::int64_t number) {
  if (free_blocks_.empty()) free_blocks_.push_back(std::make_unique<block>());
  std::unique_ptr<block> made = std::move(free_blocks_.back());
  free_blocks_.pop_back();
  made->index = number;
  made->coordinates = coordinates_of(number, shape.grid);
  made->shared.resize(shared_bytes_);
  made->barriers = {};
  made->stuck_since.reset();
  made->warps.resize(thread_indices.size());
  made->live_warps = static_cast<int>(made->warps.size());
  for (int i = 0; i < made->live_warps; ++i) {
    warp& each = made->warps[i];
    const std::int64_t threads = shape.block.count() - std::int64_t{i} * warp_size;
    each.index = i;
    each.live = threads >= warp_size ? all_lanes : (1U << threads) - 1;
    each.groups.assign(1, {new_frame(kernel.code.entry(), nullptr, 0, each.live), 0, each.live});
    each.polled.reset();
    each.absent.reset();
    each.impatience = 0;
    each.spinning_on.reset();
    for (copy_queue& queue : each.queues) queue.copies.clear();
  }
  return made;
}

// A block that is again in a state that it was in before, while no memory has changed, will never
// leave that cycle by itself.
grid::turn grid::run_block(block& current) {
  constexpr int longest_turn = 256;  // in rounds in which a warp made way
  constexpr unsigned longest_cycle = 4;
  u64 seen_changes = changes;
  u64 remembered = 0;
  unsigned idle = 0;
  for (int rounds = 0; rounds < longest_turn && steps_ < options.budget;) {
    const u64 steps_before = steps_;
    bool made_way = false;
    for (warp& each : current.warps) made_way |= run_warp(current, each);
    if (current.live_warps == 0) return turn::finished;
    if (steps_ == steps_before) report_deadlock({&current}, false);
    if (!made_way) continue;
    ++rounds;
    idle = std::exchange(seen_changes, changes) == changes ? idle + 1 : 0;
    if (idle == 0 || idle - std::bit_floor(idle) > longest_cycle) continue;
    const u64 digest = digest_of(current);
    if (idle > 1 && digest == remembered) return turn::stuck;
    if (std::has_single_bit(idle)) remembered = digest;
  }
  return turn::unfinished;
}

void grid::run() {
  std::deque<std::unique_ptr<block>> resident;
  std::size_t stuck_in_a_row = 0;
  std::int64_t started = 0;
  while (steps_ < options.budget) {
    const auto number =
        std::ssize(resident) < options.most_resident ? options.next_block() : std::nullopt;
    if (number) {
      ++started;
      resident.push_front(start_block(*number));
      notify([&](simt::observer& watcher) { watcher.begin_block(*number); });
      stuck_in_a_row = 0;
    } else if (resident.empty()) {
      return;
    } else if (stuck_in_a_row == resident.size()) {
      std::vector<const block*> all;
      all.reserve(resident.size());
      for (const auto& each : resident) all.push_back(each.get());
      std::ranges::sort(all, {}, &block::index);
      report_deadlock(all, started < shape.grid.count());
    }
    std::unique_ptr<block> current = std::move(resident.front());
    resident.pop_front();
    if (current->stuck_since == changes) {
      ++stuck_in_a_row;
    } else {
      stuck_in_a_row = 0;
      if (!number) notify([&](simt::observer& watcher) { watcher.resume_block(current->index); });
      const turn end = run_block(*current);
      if (end == turn::stuck) current->stuck_since = changes;
      if (end == turn::finished) {
        notify([](simt::observer& watcher) { watcher.end_block(); });
        free_blocks_.push_back(std::move(current));
        continue;
      }
    }
    resident.push_back(std::move(current));
  }
}

}  // namespace cuvette::detail::ptx
