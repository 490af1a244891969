#include "device/activities.hpp"

#include <algorithm>

namespace cuvette::detail::backend {
namespace {

// On an H100, concurrent tracing costs 0.06 ns a block: 0.12 µs for the first count, and for the
// second the 1 µs by which events blur.
constexpr std::int64_t heavy_blocks = 2048;
constexpr std::int64_t distorting_blocks = 16384;

bool is_heavy(const activity& each) { return each.blocks >= heavy_blocks; }

/// A kernel that overlaps another may be waiting for it, and would never end if run alone.
bool is_chain(const activities& piece) {
  const auto overlap = [](const activity& a, const activity& b) {
    return b.start < a.end || a.stream != b.stream;
  };
  return std::ranges::adjacent_find(piece, overlap) == piece.end() &&
         std::ranges::count(piece, activity_kind::graph, &activity::kind) == 0;
}

}  // namespace

std::vector<activities> split_into_pieces(activities records) {
  std::ranges::stable_sort(records, {}, &activity::start);
  std::vector<activities> pieces;
  std::optional<activities> open;
  for (const activity& each : records) {
    if (each.kind == activity_kind::prelude) {
      open.emplace();
    } else if (open && each.kind == activity_kind::epilogue) {
      pieces.push_back(std::move(*open));
      open.reset();
    } else if (open) {
      open->push_back(each);
    }
  }
  return pieces;
}

double first_to_last_ns(const activities& piece) {
  return static_cast<double>(std::ranges::max(piece, {}, &activity::end).end - piece.front().start);
}

work_shape shape_of(const activities& piece) {
  if (piece.empty()) return work_shape::opaque;
  if (piece.size() == 1 && piece.front().kind == activity_kind::kernel) {
    return work_shape::one_launch;
  }
  if (std::ranges::none_of(piece, is_heavy)) return work_shape::several;
  if (is_chain(piece)) return work_shape::heavy_chain;
  std::int64_t blocks = 0;
  for (const activity& each : piece) blocks += each.blocks;
  return blocks < distorting_blocks ? work_shape::several : work_shape::opaque;
}

double chain_ns(const activities& concurrent, const activities& serial,
                double floor_difference_ns) {
  double nanoseconds = first_to_last_ns(concurrent);
  // A variant need not do the same each time, and then the longer reading stands.
  if (!std::ranges::equal(concurrent, serial, {}, &activity::blocks, &activity::blocks)) {
    return nanoseconds;
  }
  for (std::size_t i = 0; i < serial.size(); ++i) {
    if (!is_heavy(serial[i])) continue;
    const std::int64_t saved =
        (concurrent[i].end - concurrent[i].start) - (serial[i].end - serial[i].start);
    nanoseconds -= static_cast<double>(saved) + floor_difference_ns;
  }
  return nanoseconds;
}

double scatter_ns(const activities& piece) {
  // docs/measurements.md has the runs that these come from.
  constexpr double of_any_ns = 70;
  constexpr double of_a_gap_ns = 60;
  const auto kernels =
      std::ssize(piece) - std::ranges::count(piece, activity_kind::transfer, &activity::kind);
  return of_any_ns + of_a_gap_ns * static_cast<double>(std::max<std::int64_t>(kernels - 1, 0));
}

}  // namespace cuvette::detail::backend
