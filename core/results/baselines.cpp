#include "results/baselines.hpp"

#include <unordered_map>

#include "results/statistics.hpp"

namespace cuvette::detail::results {
namespace {

using case_index = std::unordered_map<case_id, const case_record*, case_id::hash>;

const case_record* find_baseline(const case_index& baselines, const case_id& id) {
  for (const case_id& candidate : id.possible_baselines()) {
    if (const auto found = baselines.find(candidate); found != baselines.end())
      return found->second;
  }
  return nullptr;
}

}  // namespace

std::vector<std::optional<speedup>> speedups_over_baseline(const run& all) {
  std::vector<std::optional<speedup>> speedups(all.cases.size());
  if (all.context.emulated() || all.context.predicted()) return speedups;
  case_index baselines;
  for (const case_record& record : all.cases) {
    if (record.id.variant == baseline_variant && record.rankable())
      baselines.emplace(record.id, &record);
  }
  for (std::size_t i = 0; i < speedups.size(); ++i) {
    const case_record& record = all.cases[i];
    if (!record.rankable() || record.id.variant == baseline_variant) continue;
    speedups[i] = record.over_baseline;
    const case_record* baseline = speedups[i] ? nullptr : find_baseline(baselines, record.id);
    if (baseline != nullptr && baseline->time_ns && record.time_ns) {
      speedups[i] = unpaired_speedup(*baseline->time_ns, *record.time_ns);
    }
  }
  return speedups;
}

}  // namespace cuvette::detail::results
