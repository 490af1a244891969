#include "model/advice.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail::model {
namespace {

std::string whole(double value) { return fmt::format("{:.0f}", value); }

std::string fraction(double share) {
  constexpr std::pair<double, const char*> named[] = {
      {2, "half"}, {3, "one third"}, {4, "one quarter"}, {8, "one eighth"}, {16, "one sixteenth"}};
  for (const auto& [parts, name] : named) {
    if (std::fabs(share * parts - 1) < 0.05) return name;
  }
  return base::format_percent(share, 0);
}

/// The access that wastes the most, if one wastes much.
std::string poor_access(const results::launch_trace& launch) {
  std::string text;
  double all_sectors = 0;
  double most_wasted = 0;
  for (const results::buffer_trace& buffer : launch.buffers) {
    for (const results::traffic* each : {&buffer.reads, &buffer.writes}) {
      all_sectors += each->request_sectors;
      const double used =
          each->request_bytes / std::max(each->request_sectors * results::sector_bytes, 1.0);
      if (used > 0.6 || each->request_sectors * (1 - used) <= most_wasted) continue;
      most_wasted = each->request_sectors * (1 - used);
      const bool scattered = 2 * each->scattered_requests > each->requests;
      const bool in_pieces = !scattered && each->stride < 1.5;
      const std::string how =
          in_pieces ? " in short pieces" : " with stride " + whole(each->stride);
      text = fmt::format("'{}' is {}{}: {} of each sector is used; {}", buffer.name,
                         each == &buffer.reads ? "read" : "written", scattered ? " at random" : how,
                         fraction(used),
                         in_pieces ? "let a warp take whole, aligned sectors"
                                   : "give neighbouring lanes neighbouring addresses");
    }
  }
  return most_wasted > all_sectors / 5 ? text : "";
}

std::string bank_conflicts(const results::launch_trace& launch) {
  if (launch.shared_passes <= 1.5 * launch.least_shared_passes) return "";
  return fmt::format(
      "bank conflicts make shared memory take {} times the passes it needs; pad the rows, or "
      "swizzle",
      base::significant(launch.shared_passes / launch.least_shared_passes, 2));
}

std::string on_latency(const machine& profile, const results::launch_trace& launch,
                       const launch_costs& costs) {
  const auto multiprocessors = static_cast<double>(profile.device.multiprocessors);
  if (launch.blocks < costs.resident / 2) {
    return fmt::format("the GPU holds {} such blocks, and the grid has only {}; use more",
                       whole(costs.resident), whole(launch.blocks));
  }
  const block_costs block = profile.costs_of(launch.threads);
  if (launch.barriers * block.barrier_ns > launch.memory_rounds * block.round_ns) {
    return fmt::format(
        "a block waits at {} barriers; use shuffles, or give each thread more to do between them",
        whole(launch.barriers));
  }
  const double threads = costs.resident / multiprocessors * launch.threads;
  if (threads <= 512 && launch.threads > 32) {
    return fmt::format(
        "only {} threads fit on a multiprocessor; use less shared memory or fewer registers",
        whole(threads));
  }
  double bytes = 0;
  double requested = 0;
  for (const results::buffer_trace& buffer : launch.buffers) {
    bytes += buffer.reads.bytes;
    requested += buffer.reads.request_bytes;
  }
  if (launch.memory_rounds == 0)
    return "a block ends almost as soon as it starts; give each thread more to do";
  const double in_flight = bytes / (launch.blocks * launch.threads * launch.memory_rounds);
  if (in_flight < 3 && requested > 2 * bytes) {
    return "most loads repeat a neighbour's, so little new data is in flight; give each thread "
           "several outputs, or load a tile at once";
  }
  return fmt::format("{} in flight per thread; {}",
                     base::counted(std::lround(std::max(in_flight, 1.0)), "byte"),
                     in_flight < 15 ? "load 16" : "issue more loads before using any");
}

std::string evidence(const machine& profile, const results::launch_trace& launch,
                     const launch_costs& costs) {
  const std::string access = poor_access(launch);
  std::string conflicts = bank_conflicts(launch);
  switch (costs.largest()) {
    case limiter::launch:
      return "it is shorter than a launch; do more in one, or fuse it with another kernel";
    case limiter::dispatch:
      return fmt::format(
          "the GPU starts a block every {} ns, and these have {} threads; use larger blocks, or "
          "give each thread more to do",
          base::significant(profile.costs_of(launch.threads).dispatch_ns, 2),
          whole(launch.threads));
    case limiter::latency:
      return on_latency(profile, launch, costs) + (conflicts.empty() ? "" : ". Also, " + conflicts);
    case limiter::dram:
      return access.empty()
                 ? "it uses what it moves; move less, by fusing kernels or narrowing types"
                 : access;
    case limiter::l2:
      return access.empty() ? "blocks fetch the same data again and again; use larger tiles"
                            : access;
    case limiter::l1:
      if (!conflicts.empty()) return conflicts;
      return access.empty()
                 ? "too many loads and stores; keep values in registers, and load 16 bytes at once"
                 : access;
    case limiter::atomics:
      return fmt::format(
          "they queue up on '{}'; combine more within each block first",
          std::ranges::max(launch.buffers, {}, &results::buffer_trace::atomic_queue).name);
    default:
      return "only fewer operations, or a narrower type, can help";
  }
}

}  // namespace

const char* name_of(limiter which) {
  constexpr std::array names{"launch", "dispatch",  "latency", "DRAM",
                             "L2",     "L1/shared", "atomics", "arithmetic"};
  return names.at(static_cast<std::size_t>(which));
}

std::string advise(const machine& profile, const results::launch_trace& launch,
                   const launch_costs& costs) {
  return fmt::format("{}-bound: {}", name_of(costs.largest()), evidence(profile, launch, costs));
}

}  // namespace cuvette::detail::model
