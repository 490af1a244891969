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

void grid::start_block(block& made) {
  made.shared.resize(shared_bytes_);
  made.barriers = {};
  made.mbarriers.clear();
  made.stuck_since.reset();
  made.warps.resize(thread_indices.size());
  made.live_warps = static_cast<int>(made.warps.size());
  for (int i = 0; i < made.live_warps; ++i) {
    warp& each = made.warps[i];
    const std::int64_t threads = shape.block.count() - std::int64_t{i} * warp_size;
    each.index = i;
    each.live = threads >= warp_size ? all_lanes : (1U << threads) - 1;
    each.groups.assign(1, {new_frame(kernel.code.entry(), nullptr, 0, each.live), 0, each.live});
    each.polled.reset();
    each.absent.reset();
    each.impatience = each.registers = 0;
    each.spinning_on.reset();
    each.copies.copies.clear();
    each.products = {};
    each.arrived_in_cluster = each.held_by_cluster = 0;
  }
  running_ = made.index;
  notify([&](simt::observer& watcher) { watcher.begin_block(made.index); });
}

std::unique_ptr<cluster> grid::start_cluster(std::int64_t number) {
  if (free_clusters_.empty()) free_clusters_.push_back(std::make_unique<cluster>());
  std::unique_ptr<cluster> made = std::move(free_clusters_.back());
  free_clusters_.pop_back();
  const extent sides = options.cluster;
  const extent all = shape.grid;
  const auto [x, y, z] =
      coordinates_of(number, {all.x / sides.x, all.y / sides.y, all.z / sides.z});
  made->is_meeting = false;
  made->blocks.resize(sides.count());
  for (u32 rank = 0; block & each : made->blocks) {
    const auto within = coordinates_of(rank, sides);
    each.peers = made.get();
    each.rank = rank++;
    each.coordinates = {static_cast<u32>(x * sides.x + within[0]),
                        static_cast<u32>(y * sides.y + within[1]),
                        static_cast<u32>(z * sides.z + within[2])};
    each.index = (each.coordinates[2] * all.y + each.coordinates[1]) * all.x + each.coordinates[0];
    start_block(each);
  }
  return made;
}

void grid::switch_to(const block& next) {
  if (std::exchange(running_, next.index) != next.index)
    notify([&](simt::observer& watcher) { watcher.resume_block(next.index); });
}

void grid::end_cluster(cluster& old) {
  for (const block& each : old.blocks) {
    if (options.checks) report_stray_bytes(*this, each);
    switch_to(each);
    notify([](simt::observer& watcher) { watcher.end_block(); });
  }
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

grid::turn grid::run_cluster(cluster& current) {
  constexpr int longest_turn = 256;  // in rounds through its blocks
  for (int round = 0; round < longest_turn; ++round) {
    bool lives = false;
    bool moves = false;
    bool makes_way = false;
    for (block& each : current.blocks) {
      if (each.live_warps == 0 || each.stuck_since == changes) continue;
      switch_to(each);
      const turn end = run_block(each);
      if (end == turn::stuck) each.stuck_since = changes;
      makes_way |= end == turn::unfinished;
    }
    for (const block& each : current.blocks) {
      lives |= each.live_warps > 0;
      moves |= each.live_warps > 0 && each.stuck_since != changes;
    }
    if (!moves) return lives ? turn::stuck : turn::finished;
    if (makes_way) break;
  }
  return turn::unfinished;
}

void grid::run() {
  std::deque<std::unique_ptr<cluster>> resident;
  const std::int64_t size = options.cluster.count();
  const std::int64_t room = std::max<std::int64_t>(options.most_resident / size, 1);
  std::size_t stuck_in_a_row = 0;
  std::int64_t started = 0;
  while (steps_ < options.budget) {
    if (const auto number = std::ssize(resident) < room ? options.next_cluster() : std::nullopt) {
      started += size;
      resident.push_front(start_cluster(*number));
      stuck_in_a_row = 0;
    } else if (resident.empty()) {
      return;
    } else if (stuck_in_a_row == resident.size()) {
      std::vector<const block*> all;
      for (const auto& each : resident) {
        for (const block& one : each->blocks) all.push_back(&one);
      }
      std::ranges::sort(all, {}, &block::index);
      report_deadlock(all, started < shape.grid.count());
    }
    std::unique_ptr<cluster> current = std::move(resident.front());
    resident.pop_front();
    const u64 steps_before = steps_;
    if (run_cluster(*current) == turn::finished) {
      end_cluster(*current);
      free_clusters_.push_back(std::move(current));
      stuck_in_a_row = 0;
    } else {
      stuck_in_a_row = steps_ == steps_before ? stuck_in_a_row + 1 : 0;
      resident.push_back(std::move(current));
    }
  }
}

}  // namespace cuvette::detail::ptx
