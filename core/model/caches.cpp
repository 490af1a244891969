#include "model/caches.hpp"

#include <algorithm>
#include <numeric>

#include "model/overlap.hpp"

namespace cuvette::detail::model {
namespace {

using results::access_kind;
using results::access_space;
using results::line_bytes;
using results::sector_bytes;

/// The repeats that a cache of so many lines has lost. Warps drift apart and sets fill unevenly, so
/// there is a slope where a perfect cache would have a step.
double lost_repeats(const results::traffic& asked, double lines) {
  double lost = 0;
  for (std::size_t i = 0; i < asked.repeats.size(); ++i) {
    const double distance = std::exp2((static_cast<double>(i) - 0.5) / 2);
    lost += asked.repeats[i] / (1 + std::pow(lines / distance, 4));
  }
  return lost;
}

/// What the blocks of a launch touch first in one buffer, in one way.
struct first_touches {
  double requests = 0, scattered_requests = 0;
  double used_bytes = 0;
  double bytes = 0;  // as DRAM moves them
  double stretches = 0;
  double share_of_bytes = 0, share_of_stretches = 0;  // that reaches DRAM

  double from_dram() const { return bytes * share_of_bytes; }
};

double dram_bytes_of(const results::access_trace& access) {
  return access.kind == access_kind::read ? access.total.bursts * results::burst_bytes
                                          : access.total.sectors * sector_bytes;
}

class hierarchy {
 public:
  hierarchy(const machine& profile, const results::launch_trace& launch, const residency& resident,
            const cache_state& cache)
      : profile_(profile), launch_(launch), buffers_(launch.buffers.size()) {
    for (const results::access_trace& access : launch.accesses) {
      if (access.space != access_space::global) continue;
      first_touches& sum = touches_of(access);
      sum.requests += access.total.requests;
      sum.scattered_requests += access.total.scattered_requests;
      sum.used_bytes += access.total.bytes;
      sum.bytes += dram_bytes_of(access);
      sum.stretches += access.total.stretches;
    }
    double touched = 0;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const auto& [read, written] = buffers_[i];
      touched += std::max(read.bytes, written.bytes);
      footprint_ += std::min(std::max(read.bytes, written.bytes), launch.buffers[i].size);
    }
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const results::buffer_trace& buffer = launch.buffers[i];
      const bool is_held =
          (cache.is_warm || cache.holds.contains(buffer.name)) && footprint_ <= l2_;
      for (first_touches& sum : buffers_[i]) {
        if (!is_held && sum.bytes > 0) share_out(sum, buffer.size);
      }
    }
    const double neighbours =
        std::clamp(std::ceil(launch.blocks / processors_), 1.0, resident.blocks);
    l1_ = resident.l1_bytes;
    local_bytes_ = neighbours * launch.threads * launch.local_bytes;
    l1_lines_ = l1_ / line_bytes / neighbours;
    // Blocks that run together take no more room in L2 than their distinct data.
    together_ = std::clamp(launch.blocks, 1.0, neighbours * processors_);
    l2_lines_ = footprint_ <= l2_ ? HUGE_VAL : l2_ / line_bytes / together_ * touched / footprint_;
  }

  access_flow follow(const results::access_trace& access) {
    return access.space == access_space::local    ? follow_local(access)
           : access.space != access_space::global ? access_flow{}
           : access.kind == access_kind::read     ? follow_reads(access)
                                                  : follow_changes(access);
  }

 private:
  first_touches& touches_of(const results::access_trace& access) {
    return buffers_[access.buffer][access.kind == access_kind::read ? 0 : 1];
  }

  /// A block is taken to find in L2 what other blocks have touched, unless they go at random over
  /// a buffer that it cannot hold.
  void share_out(first_touches& sum, double size) const {
    const double scattered = sum.requests > 0 ? sum.scattered_requests / sum.requests : 0;
    const double missing = scattered * std::max(1 - common_l2_ / size, 0.0);
    sum.share_of_bytes = std::lerp(std::min(size / sum.bytes, 1.0), 1, missing);
    sum.share_of_stretches =
        std::lerp(std::min(size / results::stretch_bytes / sum.stretches, 1.0), 1, missing);
  }

  /// A packet between L1 and L2 carries from one to four sectors of a line.
  static double packets(double lines, double sectors, double single_rate, double bandwidth) {
    return lines / single_rate +
           (sectors - lines) / 3 * std::max(line_bytes / bandwidth - 1 / single_rate, 0.0);
  }

  /// The bytes of repeats that come too late for L2. Blocks that share data fetch it again
  /// together.
  double late_repeats(const results::traffic& asked, const first_touches& sum) const {
    return lost_repeats(asked, l2_lines_) * sector_bytes * (sum.bytes > 0 ? sum.share_of_bytes : 1);
  }

  access_flow follow_reads(const results::access_trace& access) {
    const results::traffic& asked = access.total;
    const first_touches& sum = touches_of(access);
    const double size = launch_.buffers[access.buffer].size;
    // Earlier blocks have left some of a small buffer in L1.
    const double known = access.bypasses_l1 ? 0
                                            : std::min(l1_ / 2 / size, 1.0) *
                                                  std::max(1 - processors_ * size / sum.bytes, 0.0);
    const double repeats = std::reduce(asked.repeats.begin(), asked.repeats.end());
    const double again = access.bypasses_l1 ? repeats : lost_repeats(asked, l1_lines_);
    const double sectors = asked.sectors * (1 - known) + again;
    const double lines = asked.lines * (1 - known) +
                         again * asked.request_lines / std::max(asked.request_sectors, 1.0);
    // Multiprocessors that ask for the same lines get them together.
    const double in_order = 1 - asked.scattered_requests / std::max(asked.requests, 1.0);
    const double in_common = asked.sectors * (1 - known) / std::max(sectors, 1.0) *
                             (1 - std::min(size / sum.bytes, 1.0)) * in_order;
    const double ports = profile_.rates().l2_bytes * processors_ * profile_.device.clock_ghz;
    const double bandwidth = std::lerp(profile_.l2_read_bandwidth,
                                       std::max(ports, profile_.l2_read_bandwidth), in_common);
    access_flow flow{
        .l2_bytes = sectors * sector_bytes,
        .repeated_l2_bytes = again * sector_bytes,
        .dram_read = dram_bytes_of(access) * sum.share_of_bytes,
        .l2_ns = packets(lines, sectors, profile_.l2_scattered_reads, bandwidth),
        .seeking_ns = asked.stretches * sum.share_of_stretches / profile_.dram_scattered_reads};
    flow.dram_read += flow.repeated_dram_bytes = late_repeats(asked, sum);
    if (asked.requests > 0 && sectors > 0)
      add_waits(asked, sum, {known, again / std::max(repeats, 1.0), in_order}, flow);
    return flow;
  }

  struct read_shares {
    double known;     // of its first touches, that other blocks have left in L1
    double lost;      // of its repeats, that L1 has not kept
    double in_order;  // of its requests
  };

  void add_waits(const results::traffic& asked, const first_touches& sum, read_shares shares,
                 access_flow& flow) const {
    const auto [known, lost, in_order] = shares;
    // A request waits for its slowest line.
    const double width = asked.request_lines / asked.requests;
    const auto any_of = [](double count, double share) { return 1 - std::pow(1 - share, count); };
    const double in_first_wave = together_ / std::max(launch_.blocks, 1.0);
    const double fetching =
        asked.fetching_requests / asked.requests * any_of(width, 1 - known * (1 - in_first_wave));
    flow.waits_for_l2 = std::lerp(fetching, 1, any_of(width, lost));
    // And blocks that want the same data at the same time all wait for the first.
    const double convoy = std::min(sum.share_of_bytes * together_, 1.0) *
                          std::min(fetching, asked.bursts / asked.requests) /
                          std::max(flow.waits_for_l2, 1e-9);
    const double own = any_of(width, std::min(flow.dram_read / flow.l2_bytes, 1.0));
    flow.waits_for_dram = std::lerp(own, 1, convoy * std::lerp(in_order, 1, in_first_wave));
  }

  access_flow follow_changes(const results::access_trace& access) {
    const results::traffic& asked = access.total;
    const first_touches& sum = touches_of(access);
    const bool is_atomic = access.kind == access_kind::atomic;
    // A sector that leaves L2 half written has to be read first.
    const bool is_partial =
        is_atomic ||
        std::min(sum.used_bytes, launch_.buffers[access.buffer].size) < 0.9 * sum.from_dram();
    const double rate = is_partial ? profile_.dram_scattered_writes : profile_.dram_scattered_reads;
    const double sent = 1 - asked.combined_requests / std::max(asked.requests, 1.0);
    const double sectors = std::max(sent * asked.request_sectors, asked.sectors);
    access_flow flow{
        .l2_bytes = sectors * sector_bytes,
        .dram_written = dram_bytes_of(access) * sum.share_of_bytes,
        .l2_ns = packets(sent * asked.request_lines, sectors,
                         is_atomic ? profile_.l2_scattered_atomics : profile_.l2_scattered_writes,
                         profile_.l2_write_bandwidth),
        .seeking_ns = asked.stretches * sum.share_of_stretches / rate,
        .waits_for_l2 = 1,
        .waits_for_dram = sum.share_of_bytes};
    flow.dram_written += flow.repeated_dram_bytes = late_repeats(asked, sum);
    if (is_partial && buffers_[access.buffer][0].from_dram() < 0.9 * sum.from_dram())
      flow.dram_read = flow.dram_written;
    return flow;
  }

  /// Threads are taken to go over all their local memory at random.
  access_flow follow_local(const results::access_trace& access) const {
    const results::traffic& asked = access.total;
    const bool reads = access.kind == access_kind::read;
    const double past_l1 = reads ? std::max(1 - l1_ / local_bytes_, 0.0) : 1;
    const double own_l2 = static_cast<double>(profile_.device.l2_bytes) / processors_;
    const double past_l2 = std::max(1 - own_l2 / local_bytes_, 0.0);
    const double bytes = asked.request_sectors * sector_bytes;
    return {.l2_bytes = past_l1 * bytes,
            .dram_read = reads ? past_l2 * bytes : 0,
            .dram_written = reads ? 0 : past_l2 * bytes,
            .l2_ns = past_l1 *
                     packets(asked.request_lines, asked.request_sectors,
                             reads ? profile_.l2_scattered_reads : profile_.l2_scattered_writes,
                             reads ? profile_.l2_read_bandwidth : profile_.l2_write_bandwidth),
            .waits_for_l2 = past_l1,
            .waits_for_dram = past_l2};
  }

  const machine& profile_;
  const results::launch_trace& launch_;
  double processors_ = static_cast<double>(profile_.device.multiprocessors);
  // Each half of L2 keeps a copy of what its multiprocessors take from the other half.
  double l2_ = static_cast<double>(profile_.device.l2_bytes) / 1.5;
  double common_l2_ =
      static_cast<double>(profile_.device.l2_bytes) / 2;  // for what all of them use
  std::vector<std::array<first_touches, 2>> buffers_;     // read, and changed
  double footprint_ = 0;
  double together_ = 1;  // blocks
  double l1_ = 0;
  double local_bytes_ = 0;              // on one multiprocessor
  double l1_lines_ = 0, l2_lines_ = 0;  // that one block can count on
};

}  // namespace

double left_in_l2(const machine& profile, double written) {
  return std::min(written, static_cast<double>(profile.device.l2_bytes) / 4);
}

double dram_time(const machine& profile, double read, double written) {
  written -= left_in_l2(profile, written);
  const double reading = 1 / profile.dram_read_bandwidth;
  const double writing = 1 / profile.dram_write_bandwidth;
  const double turning = std::max(2 / profile.dram_copy_bandwidth - reading - writing, 0.0);
  return read * reading + written * writing + std::min(read, written) * turning;
}

memory_flow follow_memory(const machine& profile, const results::launch_trace& launch,
                          const residency& resident, const cache_state& cache) {
  hierarchy caches(profile, launch, resident, cache);
  memory_flow all;
  std::array<double, 2> l2_ns{};  // each direction has its own wires
  double seeking = 0;
  for (const results::access_trace& access : launch.accesses) {
    const access_flow& flow = all.accesses.emplace_back(caches.follow(access));
    all.l2_bytes += flow.l2_bytes;
    all.dram_read += flow.dram_read;
    all.dram_written += flow.dram_written;
    l2_ns[access.kind == access_kind::read ? 0 : 1] += flow.l2_ns;
    seeking += flow.seeking_ns;
  }
  all.l2_ns = overlapped({l2_ns[0], l2_ns[1]}, 2);
  // What is still in L2 when the launch ends has cost no seeking either.
  const double moved = std::max(all.dram_read + all.dram_written, 1.0);
  all.dram_ns = overlapped({dram_time(profile, all.dram_read, all.dram_written),
                            seeking * (1 - left_in_l2(profile, all.dram_written) / moved)},
                           close_overlap);
  return all;
}

}  // namespace cuvette::detail::model
