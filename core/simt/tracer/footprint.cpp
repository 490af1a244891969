#include "simt/tracer/footprint.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace cuvette::detail::simt {
namespace {

/// The distinct addresses of some lanes, in order. Returns how many.
std::size_t distinct_addresses(const warp_request& request, unsigned lanes, lane_addresses& found) {
  std::size_t count = 0;
  bool in_order = true;
  for_each_lane(lanes, [&](int lane) {
    const std::uintptr_t address = request.addresses[lane];
    if (count > 0 && address == found[count - 1]) return;
    in_order &= count == 0 || address > found[count - 1];
    found[count++] = address;
  });
  if (in_order) return count;
  std::sort(found.begin(), found.begin() + count);
  return std::unique(found.begin(), found.begin() + count) - found.begin();
}

bool pairs_agree(const warp_request& request, int distance) {
  for (int lane = 0; lane < warp_size; ++lane) {
    const int other = lane ^ distance;
    if ((request.lanes >> lane & request.lanes >> other & 1) != 0 &&
        request.addresses[lane] != request.addresses[other]) {
      return false;
    }
  }
  return true;
}

/// For lanes that go together. They move `unit` bytes each, so the banks form `128 / unit` groups.
int passes_of(const warp_request& request, unsigned lanes, std::size_t unit, bool take_turns) {
  const int shift = std::countr_zero(unit);
  const std::uintptr_t last_group = results::line_bytes / unit - 1;
  std::array<std::array<std::uintptr_t, warp_size>, 32> waiting;  // NOLINT: as far as `lengths`
  std::array<std::uint8_t, 32> lengths{};
  int most = 0;
  for_each_lane(lanes, [&](int lane) {
    const std::uintptr_t piece = request.addresses[lane] >> shift;
    auto& queue = waiting[piece & last_group];
    std::uint8_t& length = lengths[piece & last_group];
    if (!take_turns && std::count(queue.begin(), queue.begin() + length, piece) > 0) return;
    queue[length++] = piece;
    most = std::max<int>(most, length);
  });
  return most;
}

}  // namespace

void add_lines(byte_range range, std::vector<line_touch>& lines) {
  constexpr std::size_t line_bytes = results::line_bytes;
  const std::uintptr_t end = range.first + range.size;
  for (std::uintptr_t at = range.first; at < end;) {
    const std::size_t offset = at % line_bytes;
    const std::size_t length = std::min(end - at, line_bytes - offset);
    if (lines.empty() || lines.back().line != at / line_bytes)
      lines.push_back({at / line_bytes, 0, 0});
    line_touch& last = lines.back();
    last.sectors |= (2U << (offset + length - 1) / results::sector_bytes) -
                    (1U << offset / results::sector_bytes);
    last.bytes = std::min(last.bytes + length, line_bytes);
    at += length;
  }
}

void find_lines(const warp_request& request, unsigned lanes, std::vector<line_touch>& lines) {
  lines.clear();
  lane_addresses sorted;
  const std::size_t count = distinct_addresses(request, lanes, sorted);
  for (std::size_t i = 0; i < count;) {
    byte_range run{sorted[i], 0};
    for (; i < count && sorted[i] == run.first + run.size; ++i) run.size += request.size;
    add_lines(run, lines);
  }
}

bool is_scattered(const warp_request& request) {
  warp_request steps;
  std::uintptr_t before = 0;
  for_each_lane(request.lanes, [&](int lane) {
    steps.addresses[lane] = request.addresses[lane] - before;
    before = request.addresses[lane];
  });
  lane_addresses sorted;
  return 2 * distinct_addresses(steps, request.lanes, sorted) >
         std::max(std::popcount(request.lanes), 8) + std::size_t{2};
}

bank_passes count_bank_passes(const warp_request& request, bool take_turns) {
  const std::size_t unit = std::clamp<std::size_t>(std::bit_floor(request.size), 4, 16);
  // Wide accesses go by half or quarter warps. Loads from shared memory need half as many of those
  // if the lanes agree in pairs.
  int parts = static_cast<int>(unit / 4);
  if (parts > 1 && request.form.space == memory_space::shared && request.form.reads_only() &&
      (pairs_agree(request, 1) || pairs_agree(request, 2))) {
    parts /= 2;
  }
  const int width = warp_size / parts;
  bank_passes passes;
  for (int first = 0; first < warp_size; first += width) {
    const unsigned lanes = request.lanes & ~0U >> (warp_size - width) << first;
    if (lanes == 0) continue;
    passes.taken += passes_of(request, lanes, unit, take_turns);
    ++passes.least;
  }
  passes.cycles = std::max(passes.taken, parts);
  return passes;
}

}  // namespace cuvette::detail::simt
