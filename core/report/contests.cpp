#include "report/contests.hpp"

#include <unordered_map>
#include <unordered_set>

#include "results/statistics.hpp"

namespace cuvette::detail::report {
namespace {

/// One that cannot be told from an empty kernel counts with the most that it may have taken.
double ranking_time(const results::case_record& record) {
  const results::interval time = record.time_ns.value_or(results::interval{});
  if (record.rankable() || !record.measured) return time.median;
  return time.high + results::timer_bias_ns(record.measured->timer, "cupti");
}

void rank(contest& rivals, const std::string& baseline) {
  for (const results::case_record* each : rivals.entrants) {
    if (competes(*each)) rivals.ranked.push_back(each);
  }
  std::ranges::stable_sort(rivals.ranked, {}, [](const results::case_record* each) {
    return std::pair(was_dropped(*each), ranking_time(*each));
  });
  std::unordered_set<std::string_view> seen;
  for (const results::case_record* each : rivals.ranked) {
    if (each->id.variant == baseline) ++rivals.baseline_cases;
    if (!seen.insert(each->id.variant).second) continue;
    rivals.leaders.push_back(each);
    if (each->id.variant == baseline) rivals.baseline = each;
  }
}

results::speedup inverse(const results::speedup& gain) {
  using enum results::verdict;
  return {{1 / gain.ratio.median, 1 / gain.ratio.high, 1 / gain.ratio.low},
          gain.outcome == faster   ? slower
          : gain.outcome == slower ? faster
                                   : cannot_tell};
}

}  // namespace

const results::case_record* contest::runner_up() const {
  if (leaders.size() > 1) return leaders[1];
  return ranked.size() > 1 ? ranked[1] : nullptr;
}

std::optional<margin> contest::margin_of(const results::case_record& record,
                                         const results::case_record& other) const {
  std::optional<margin> found = margin_over(record, other);
  if (!found || (baseline != &record && baseline != &other)) return found;
  const std::optional<results::speedup>& paired =
      (baseline == &other ? record : other).over_baseline;
  // A record does not say with which of several configurations it was paired.
  if (!paired || baseline_cases > 1) return found;
  return margin{baseline == &other ? *paired : inverse(*paired)};
}

bool contest::is_beaten(const results::case_record& record) const {
  const results::case_record& winner = *ranked.front();
  if (!winner.rankable()) return record.time_ns && record.time_ns->low > ranking_time(winner);
  const std::optional<margin> lead = margin_of(winner, record);
  return lead && lead->gain.outcome == results::verdict::faster &&
         lead->gain.ratio.median > 1 + resolution;
}

table_cell contest::lead_over(const results::case_record& other, const std::string& name) const {
  if (!is_beaten(other)) return margin{}.against(name);
  const std::optional<margin> lead = margin_of(*ranked.front(), other);
  return lead ? lead->against(name) : table_cell("faster than " + name, tone::good);
}

std::vector<contest> contests_of(const experiment_cases& experiment) {
  std::vector<contest> found;
  std::unordered_map<results::case_id, std::size_t, results::case_id::hash> places;
  for (const results::case_record* record : experiment.cases) {
    const auto [entry, is_new] =
        places.try_emplace({"", "", experiment.problem_of(*record)}, found.size());
    if (is_new) found.push_back({entry->first.params});
    found[entry->second].entrants.push_back(record);
  }
  for (contest& each : found) rank(each, experiment.baseline);
  return found;
}

std::string entrant_name(const experiment_cases& experiment, const results::case_record& record) {
  const std::string configuration = results::to_string(experiment.configuration_of(record));
  return record.id.variant + (configuration.empty() ? "" : " " + configuration);
}

std::string runner_up_name(const experiment_cases& experiment, const contest& rivals) {
  return rivals.leaders.size() > 1 ? rivals.leaders[1]->id.variant
                                   : entrant_name(experiment, *rivals.ranked.at(1));
}

}  // namespace cuvette::detail::report
