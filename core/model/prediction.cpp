#include "model/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "model/advice.hpp"
#include "model/counters.hpp"
#include "model/doubts.hpp"

namespace cuvette::detail::model {
namespace {

bool has_doubles(const results::case_record& traced) {
  return std::ranges::any_of(traced.trace, [](const results::launch_trace& launch) {
    return std::ranges::any_of(launch.buffers, &results::buffer_trace::holds_doubles);
  });
}

/// By which the `flops` of a case are shared among its launches.
double requests_of(const results::launch_trace& launch) {
  double requests = 1;
  for (const results::access_trace& access : launch.accesses) requests += access.total.requests;
  return launch.blocks > 0 ? requests : 0;
}

/// The time of a busy unit is surer than that of waits and of overlaps. These margins hold nine in
/// ten of the kernels that the model was developed on.
std::pair<double, double> range_of(const machine& profile, const launch_costs& costs,
                                   bool is_doubtful) {
  const double sure = std::max(costs.terms[costs.busiest()], costs.terms[limiter::dispatch]);
  const double unsure = std::clamp(2 * (1 - sure / costs.time_ns), 0.0, 1.0);
  const double margin = is_doubtful ? 2 : std::lerp(1.12, 1.35, unsure);
  const double blur = profile.launch_floor_ns / 4;
  return {std::max(costs.time_ns / margin - blur, 0.0), costs.time_ns * margin + blur};
}

}  // namespace

std::vector<estimated_launch> estimate_all(const machine& profile,
                                           const results::case_record& traced, bool cold_cache) {
  double all_requests = 0;
  for (const results::launch_trace& launch : traced.trace) all_requests += requests_of(launch);
  launch_conditions conditions{
      .cache = {.is_warm = !cold_cache},
      .registers = static_cast<double>(traced.launch.value_or(results::launch_record{}).registers),
      .double_precision = has_doubles(traced)};
  std::vector<estimated_launch> launches;
  for (const results::launch_trace& launch : traced.trace) {
    conditions.flops = traced.flops * requests_of(launch) / std::max(all_requests, 1.0);
    launches.push_back({launch, conditions, estimate(profile, launch, conditions)});
    const memory_flow& memory = launches.back().costs.memory;
    if (memory.dram_read + memory.dram_written > static_cast<double>(profile.device.l2_bytes) / 2) {
      conditions.cache.holds.clear();
      continue;
    }
    for (const results::buffer_trace& buffer : launch.buffers)
      conditions.cache.holds.insert(buffer.name);
  }
  return launches;
}

std::size_t longest_of(const std::vector<estimated_launch>& launches) {
  return std::ranges::max_element(launches, {}, [](auto& each) { return each.costs.time_ns; }) -
         launches.begin();
}

results::prediction_record sum_up(const machine& profile, const results::case_record& traced,
                                  const std::vector<estimated_launch>& launches) {
  results::prediction_record result;
  result.machine = profile.name;
  result.limiter = name_of(limiter::launch);
  result.roofline_ns =
      std::max(traced.bytes / profile.dram_copy_bandwidth,
               traced.flops / (has_doubles(traced) ? profile.fp64_rate : profile.fp32_rate));
  if (launches.empty()) return result;
  // Measured times are net of one launch.
  result.time_ns = result.low_ns = result.high_ns =
      profile.launch_floor_ns * static_cast<double>(launches.size() - 1);
  for (const estimated_launch& each : launches) {
    const std::vector<std::string> doubts = doubts_of(profile, each);
    const auto [low, high] = range_of(profile, each.costs, !doubts.empty());
    result.time_ns += each.costs.time_ns;
    result.low_ns += low;
    result.high_ns += high;
    for (const std::string& doubt : doubts) {
      if (std::ranges::count(result.doubts, doubt) == 0) result.doubts.push_back(doubt);
    }
    add_counters(profile, each, result.counters);
  }
  const launch_costs& longest = launches[longest_of(launches)].costs;
  result.limiter = name_of(longest.largest());
  result.busiest = name_of(longest.busiest());
  return result;
}

results::prediction_record predict(const machine& profile, const results::case_record& traced,
                                   bool cold_cache) {
  const std::vector<estimated_launch> launches = estimate_all(profile, traced, cold_cache);
  results::prediction_record result = sum_up(profile, traced, launches);
  if (launches.empty()) return result;
  const estimated_launch& longest = launches[longest_of(launches)];
  result.advice = advise(longest.costs.largest(), suggest(profile, longest));
  return result;
}

}  // namespace cuvette::detail::model
