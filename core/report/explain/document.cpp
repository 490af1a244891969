#include "report/explain/document.hpp"

#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/contests.hpp"
#include "report/remarks.hpp"
#include "report/summary.hpp"

namespace cuvette::detail::report {
namespace {

// As many as one cares to scroll through.
constexpr std::size_t most_cases_in_full = 6;
constexpr std::size_t most_differences = 12;

std::string headline_of(const model::explained_run& all) {
  const results::run_context& context = all.predicted.context;
  const std::string cache = context.cache.empty() ? "" : " with a " + context.cache + " cache";
  if (!all.measured)
    return fmt::format("Predicted for {}{}, not measured or verified", context.device.name, cache);
  return fmt::format("Predicted for {}{}; only what says so was measured, on {}",
                     context.device.name, cache, all.measured->context.device.name);
}

std::string best_suggestion(const explained_case& each) {
  const model::suggestion* best = nullptr;
  for (const explained_kernel& kernel : each.kernels) {
    for (const model::suggestion& other : kernel.suggestions) {
      if (best == nullptr || other.speedup > best->speedup) best = &other;
    }
  }
  constexpr double worth_a_look = 1.05;
  return best != nullptr && best->speedup >= worth_a_look ? best->kind : "";
}

table overview_of(const std::vector<explained_case>& cases,
                  const std::vector<difference>& changes) {
  std::map<const explained_case*, table_cell> speeds;
  for (const difference& each : changes) speeds[each.after] = speed_cell(each.speedup());
  table overview{{{"experiment"},
                  {"variant"},
                  {.title = "axes", .may_head = true},
                  {"predicted", align::right},
                  {"speed-up"},
                  {"measured", align::right},
                  {"limiter"},
                  {"occupancy", align::right},
                  {"look at"}}};
  for (const explained_case& each : cases) {
    const results::case_id& id = each.record->id;
    const explained_kernel& kernel = each.main_kernel();
    overview.rows.push_back(
        {id.experiment, id.variant, results::to_string(id.params),
         base::format_time(each.predicted->time_ns), speeds[&each],
         each.measured != nullptr ? time_text(*each.measured) : "", each.predicted->limiter,
         kernel.kernel.empty() ? "" : occupancy_text(kernel.occupancy), best_suggestion(each)});
  }
  return overview;
}

/// For each variant, its best configuration on the problem where that takes longest.
std::set<const results::case_record*> one_for_each_variant(const results::run& predicted) {
  const auto time_of = [](const results::case_record* each) {
    return each->time_ns.value_or(results::interval{}).median;
  };
  std::set<const results::case_record*> chosen;
  for (const experiment_cases& experiment : by_experiment(predicted)) {
    std::map<std::string, const results::case_record*> longest;
    for (contest& rivals : contests_of(experiment)) {
      std::erase_if(rivals.entrants, [](const auto* each) { return !each->predicted; });
      std::ranges::stable_sort(rivals.entrants, {}, time_of);
      std::set<std::string> seen;
      for (const results::case_record* each : rivals.entrants) {
        if (!seen.insert(each->id.variant).second) continue;
        const results::case_record*& held = longest[each->id.variant];
        if (held == nullptr || time_of(each) > time_of(held)) held = each;
      }
    }
    for (const auto& [variant, each] : longest) chosen.insert(each);
  }
  return chosen;
}

void add_remarks(document& whole, const results::run& all, const char* prefix) {
  for (const remark& each : remarks(all)) {
    const bool is_said = std::ranges::count(whole.remarks, each.line(), &table_cell::text) > 0;
    if (!each.is_advice() && !is_said) whole.remarks.emplace_back(prefix + each.line(), each.shade);
  }
}

}  // namespace

document document_of(const model::explained_run& all, source_files& sources) {
  const std::vector<explained_case> cases = explained_cases(all);
  const std::set<const results::case_record*> typical = one_for_each_variant(all.predicted);
  const std::vector<difference> changes = differences_in(all.predicted, cases);
  document whole{headline_of(all)};
  if (cases.size() > 1) whole.overview = overview_of(cases, changes);
  std::size_t in_full = 0;
  for (const explained_case& each : cases) {
    section& added = whole.cases.emplace_back(
        section_of(each, all.measured ? all.measured->context.device.name : "", sources));
    added.is_chosen = cases.size() <= most_cases_in_full ||
                      (typical.contains(each.record) && in_full++ < most_cases_in_full);
  }
  for (const difference& change : changes) {
    whole.differences.emplace_back(section_of(change)).is_chosen =
        changes.size() <= most_differences || typical.contains(change.after->record);
  }
  add_remarks(whole, all.predicted, "");
  if (all.measured) add_remarks(whole, *all.measured, "on the GPU, ");
  return whole;
}

}  // namespace cuvette::detail::report
