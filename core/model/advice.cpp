#include "model/advice.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/remedies.hpp"

namespace cuvette::detail::model {
namespace {

constexpr double least_speedup = 1.05;  // less is within the model's error

/// The source line that has most of the blame.
void place(const results::launch_trace& launch, const std::vector<double>& blame,
           suggestion& made) {
  std::map<std::pair<std::string, std::int64_t>, double> lines;
  for (std::size_t i = 0; i < blame.size(); ++i) {
    const results::statement_trace& statement = launch.statements[i];
    if (statement.line > 0 && blame[i] > 0) lines[{statement.file, statement.line}] += blame[i];
  }
  const auto worst = std::ranges::max_element(lines, {}, [](auto& each) { return each.second; });
  if (worst != lines.end()) std::tie(made.file, made.line) = worst->first;
}

const char* last_resort(limiter which) {
  switch (which) {
    case limiter::launch:
      return "it is shorter than a launch; do more in one, or fuse it with another kernel";
    case limiter::dispatch:
      return "blocks end almost as soon as they start; give each thread more to do";
    case limiter::latency:
      return "its warps wait for their own results and for each other; give each thread "
             "independent work";
    case limiter::dram:
      return "it uses what it moves; move less, by fusing kernels or narrowing types";
    case limiter::l2:
      return "blocks fetch the same data again and again; use larger tiles";
    case limiter::atomics:
      return "they queue up; combine more within each block first";
    case limiter::l1:
      return "too many loads, stores and shuffles; keep values in registers";
    case limiter::constants:
      return "constant memory gives one address at a time; use shared memory or registers";
    default:
      return "only fewer operations, or a narrower type, can help";
  }
}

}  // namespace

std::vector<suggestion> suggest(const machine& profile, const estimated_launch& launch) {
  if (launch.trace.blocks == 0) return {};
  remedy_list remedies;
  add_memory_remedies(launch, remedies);
  add_instruction_remedies(launch, remedies);
  add_launch_remedies(profile, launch, remedies);
  std::vector<suggestion> found;
  for (const remedy& each : remedies) {
    // No change makes a kernel much quicker than its launch.
    const double floor = profile.launch_floor_ns;
    const double after = estimate(profile, each.trace, each.conditions).time_ns;
    if ((launch.costs.time_ns + floor) / (after + floor) < least_speedup) continue;
    suggestion& made = found.emplace_back(each.kind, each.text);
    made.speedup = launch.costs.time_ns / after;
    place(launch.trace, each.blame.empty() ? launch.costs.by_statement() : each.blame, made);
  }
  std::ranges::stable_sort(found, std::greater{}, &suggestion::speedup);
  found.resize(std::min<std::size_t>(found.size(), 3));
  return found;
}

std::string advise(limiter largest, const std::vector<suggestion>& found) {
  // No change within a kernel shortens its launch.
  const bool has_remedy = !found.empty() && largest != limiter::launch;
  return fmt::format("{}-bound: {}", name_of(largest),
                     has_remedy ? found.front().text : last_resort(largest));
}

}  // namespace cuvette::detail::model
