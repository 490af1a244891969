#include "simt/tracer/footprint.hpp"

#include <algorithm>
#include <bit>

namespace cuvette::detail::simt {
namespace {

using numbers = std::vector<std::uintptr_t>;

/// The numbers of the pieces of `unit` bytes that a request touches, in order, with repeats.
numbers pieces(const warp_request& request, std::size_t unit) {
  numbers found;
  found.reserve(request.lanes * (request.size / unit + 1));
  for (std::size_t lane = 0; lane < request.lanes; ++lane) {
    const std::uintptr_t address = request.addresses[lane];
    for (auto i = address / unit; i <= (address + request.size - 1) / unit; ++i) found.push_back(i);
  }
  std::ranges::sort(found);
  return found;
}

/// How many groups of `factor` the sorted pieces fall into.
double distinct(const numbers& sorted, std::size_t factor = 1) {
  double count = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    count += i == 0 || sorted[i] / factor != sorted[i - 1] / factor ? 1 : 0;
  }
  return count;
}

bool is_scattered(const warp_request& request) {
  numbers steps;
  for (std::size_t lane = 1; lane < request.lanes; ++lane) {
    steps.push_back(request.addresses[lane] - request.addresses[lane - 1]);
  }
  std::ranges::sort(steps);
  return distinct(steps) > 16;
}

}  // namespace

void traffic_counter::add(const warp_request& request) {
  const numbers sectors = pieces(request, results::sector_bytes);
  const double count = distinct(sectors);
  total_.requests += 1;
  total_.scattered_requests += count > 16 && is_scattered(request) ? 1 : 0;
  total_.request_bytes += static_cast<double>(request.lanes * request.size);
  total_.request_sectors += count;
  total_.request_lines += distinct(sectors, results::line_bytes / results::sector_bytes);
  if (request.lanes > 1 && count > static_cast<double>(most_sectors_)) {
    most_sectors_ = static_cast<std::size_t>(count);
    const auto [low, high] = std::minmax(request.addresses[0], request.addresses[1]);
    total_.stride = static_cast<double>(high - low) / static_cast<double>(request.size);
  }
  for (std::size_t lane = 0; lane < request.lanes; ++lane) {
    const std::uintptr_t end = request.addresses[lane] + request.size;
    for (std::uintptr_t at = request.addresses[lane]; at < end;) {
      const std::size_t length =
          std::min(end - at, results::sector_bytes - at % results::sector_bytes);
      bytes_in_sector_[at / results::sector_bytes] |= ((std::uint64_t{1} << length) - 1)
                                                      << at % results::sector_bytes;
      at += length;
    }
  }
}

void traffic_counter::end_block() {
  numbers sectors;
  for (const auto& [sector, bytes] : bytes_in_sector_) {
    sectors.push_back(sector);
    total_.bytes += std::popcount(bytes);
  }
  bytes_in_sector_.clear();
  std::ranges::sort(sectors);
  total_.sectors += distinct(sectors);
  total_.bursts += distinct(sectors, results::burst_bytes / results::sector_bytes);
  total_.stretches += distinct(sectors, results::stretch_bytes / results::sector_bytes);
  total_.lines += distinct(sectors, results::line_bytes / results::sector_bytes);
}

results::traffic traffic_counter::scaled(double factor) const {
  results::traffic all = total_;
  for (double* count :
       {&all.requests, &all.scattered_requests, &all.request_bytes, &all.request_sectors,
        &all.request_lines, &all.bytes, &all.sectors, &all.bursts, &all.lines, &all.stretches}) {
    *count *= factor;
  }
  return all;
}

bank_passes count_bank_passes(const warp_request& request) {
  numbers words = pieces(request, 4);
  // Lanes that read or write one word share a pass; atomics take turns.
  if (!request.form.atomic()) {
    words.erase(std::ranges::unique(words).begin(), words.end());
  }
  std::array<int, 32> in_bank{};
  for (const std::uintptr_t word : words) ++in_bank[word % 32];
  return {std::ranges::max(in_bank), static_cast<int>(ceil_div(words.size(), 32))};
}

}  // namespace cuvette::detail::simt
