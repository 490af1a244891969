#include "results/baselines.hpp"

#include <unordered_map>

#include "results/statistics.hpp"

namespace cuvette::detail {
namespace {

using case_index = std::unordered_map<std::string, const case_record*>;

/// A variant may have axes that its baseline lacks, its constants, which come last but for the
/// block size.
const case_record* find_baseline(const case_index& baselines, const case_record& record) {
  case_record probe;
  probe.experiment = record.experiment;
  probe.variant = "baseline";
  const axis_value* blocksize = find_axis(record.params, "blocksize");
  for (axis_values rest = without_axis(record.params, "blocksize");; rest.pop_back()) {
    for (const bool with_blocksize : {true, false}) {
      probe.params = rest;
      if (with_blocksize && blocksize != nullptr)
        probe.params.emplace_back("blocksize", *blocksize);
      if (const auto found = baselines.find(case_key(probe)); found != baselines.end()) {
        return found->second;
      }
    }
    if (rest.empty()) return nullptr;
  }
}

}  // namespace

std::vector<std::optional<speedup>> speedups_over_baseline(const results& all) {
  std::vector<std::optional<speedup>> speedups(all.cases.size());
  if (all.context.backend != "gpu") return speedups;
  case_index baselines;
  for (const case_record& record : all.cases) {
    if (record.variant == "baseline" && record.rankable())
      baselines.emplace(case_key(record), &record);
  }
  for (std::size_t i = 0; i < speedups.size(); ++i) {
    const case_record& record = all.cases[i];
    if (!record.rankable() || record.variant == "baseline") continue;
    speedups[i] = record.over_baseline;
    const case_record* baseline = speedups[i] ? nullptr : find_baseline(baselines, record);
    if (baseline != nullptr && baseline->time_ns && record.time_ns) {
      speedups[i] = unpaired_speedup(*baseline->time_ns, *record.time_ns);
    }
  }
  return speedups;
}

}  // namespace cuvette::detail
