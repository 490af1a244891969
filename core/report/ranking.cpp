#include "report/ranking.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/summary.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::report {
namespace {

bool dropped(const results::case_record& record) {
  return record.measured && record.measured->was_dropped();
}

results::interval time_of(const results::case_record* record) {
  return record->time_ns.value_or(results::interval{});
}

table_cell standing(const results::case_record& record, const results::case_record& best) {
  if (&record == &best) return {"best", tone::good};
  if (dropped(record)) return {"dropped early", tone::faint};
  const bool behind =
      best.rankable() &&
      unpaired_speedup(time_of(&best), time_of(&record)).outcome == results::verdict::slower;
  return behind ? "slower" : "cannot tell from the best";
}

}  // namespace

table ranking_table(const results::run& all, const std::vector<std::string>& tuned) {
  const auto part = [&](results::axis_values params, bool of_tuned) {
    std::erase_if(params, [&](const auto& axis) {
      return (std::ranges::find(tuned, axis.first) != tuned.end()) != of_tuned;
    });
    return results::to_string(params);
  };
  std::vector<std::vector<const results::case_record*>> problems;
  std::map<std::string, std::size_t> indices;
  for (const results::case_record& record : all.cases) {
    if (!record.time_ns) continue;
    const auto [entry, is_new] = indices.try_emplace(
        record.id.experiment + ' ' + part(record.id.params, false), problems.size());
    if (is_new) problems.emplace_back();
    problems[entry->second].push_back(&record);
  }

  constexpr std::size_t shown = 5;
  const bool emulated = all.context.emulated();
  table content{{{"experiment"},
                 {"axes"},
                 {"variant"},
                 {"configuration"},
                 {"status"},
                 {emulated ? "emulated in" : "time", align::right},
                 {"95%", align::right},
                 {"GB/s", align::right},
                 {"standing"}}};
  for (std::vector<const results::case_record*>& rivals : problems) {
    std::ranges::stable_sort(rivals, {}, [](const results::case_record* each) {
      return std::pair(dropped(*each), time_of(each).median);
    });
    for (std::size_t i = 0; i < std::min(shown, rivals.size()); ++i) {
      const results::case_record& record = *rivals[i];
      const bool sure = record.rankable() && !dropped(record);
      content.rows.push_back(
          {record.id.experiment,
           part(record.id.params, false),
           record.id.variant,
           part(record.id.params, true),
           status_cell(record.state),
           time_text(record),
           {sure ? spread_text(time_of(&record)) : "", tone::faint},
           !emulated && record.bandwidth() > 0 ? base::significant(record.bandwidth(), 3) : "",
           standing(record, *rivals.front())});
    }
  }
  return content;
}

}  // namespace cuvette::detail::report
