#include "report/ranking.hpp"

#include "base/text.hpp"
#include "report/contests.hpp"
#include "report/summary.hpp"

namespace cuvette::detail::report {
namespace {

/// Each variant's best, and what else is among the best few if the variants are fewer than that.
case_list worth_showing(const contest& rivals) {
  constexpr std::size_t fewest = 5;
  std::size_t spare = fewest - std::min(fewest, rivals.leaders.size());
  case_list shown;
  for (const results::case_record* each : rivals.ranked) {
    const bool leads = std::ranges::find(rivals.leaders, each) != rivals.leaders.end();
    if (!leads && spare == 0) continue;
    spare -= leads ? 0 : 1;
    shown.push_back(each);
  }
  return shown;
}

table_cell standing(const contest& rivals, const results::case_record& record) {
  if (&record == rivals.ranked.front()) return {"best", tone::good};
  const std::string said = rivals.is_beaten(record) ? "slower" : "cannot tell from the best";
  return was_dropped(record) ? table_cell(said + ", dropped early", tone::faint) : said;
}

std::string gap_to_winner(const contest& rivals, const results::case_record& record) {
  const std::optional<margin> lead = rivals.margin_of(*rivals.ranked.front(), record);
  return lead && rivals.is_beaten(record) ? lead->gap() : "";
}

std::vector<table_cell> ranking_row(const experiment_cases& experiment, const contest& rivals,
                                    const results::case_record& record,
                                    const results::run_context& context) {
  const bool emulated = context.emulated();
  const bool predicted = context.predicted();
  const bool wins = &record == rivals.ranked.front();
  const bool sure = record.rankable() && !was_dropped(record) && !predicted;
  return {
      wins ? experiment.name : "",
      wins ? results::to_string(rivals.problem) : "",
      {record.id.variant, wins ? tone::good : tone::plain},
      {results::to_string(experiment.configuration_of(record)), wins ? tone::good : tone::plain},
      predicted ? table_cell() : status_cell(record.state),
      time_text(record),
      {sure ? spread_text(record.time_ns.value_or(results::interval{})) : "", tone::faint},
      emulated ? "" : rate_text(record.bandwidth()),
      emulated ? "" : rate_text(record.flop_rate()),
      emulated || wins ? "" : gap_to_winner(rivals, record),
      predicted && record.predicted ? record.predicted->limiter : "",
      standing(rivals, record)};
}

table_cell winner_line(const experiment_cases& experiment, const contest& rivals) {
  const std::string problem = results::to_string(rivals.problem);
  const std::string title = experiment.name + (problem.empty() ? "" : " " + problem);
  if (rivals.ranked.empty())
    return {title + ": no winner, since no case has a time", tone::caution};
  const results::case_record* winner = rivals.ranked.front();
  const results::case_record* second = rivals.runner_up();
  std::vector<std::string> leads;
  if (rivals.baseline != nullptr && rivals.baseline != winner)
    leads.push_back(rivals.lead_over(*rivals.baseline, experiment.baseline).text);
  if (second != nullptr && second != rivals.baseline)
    leads.push_back(rivals.lead_over(*second, runner_up_name(experiment, rivals)).text);
  return fmt::format("{}: {}{}{}", title, entrant_name(experiment, *winner),
                     leads.empty() ? "" : ", ", base::join(leads, ", "));
}

}  // namespace

table ranking_table(const results::run& all, const std::vector<std::string>& tuned) {
  const bool emulated = all.context.emulated();
  const bool predicted = all.context.predicted();
  table content{{{"experiment"},
                 {.title = "axes", .may_head = true},
                 {"variant"},
                 {"configuration"},
                 {"status"},
                 {emulated    ? "emulated in"
                  : predicted ? "predicted"
                              : "time",
                  align::right},
                 {"95%", align::right},
                 {"GB/s", align::right},
                 {"GFLOP/s", align::right},
                 {"gap", align::right},
                 {"limiter"},
                 {"standing"}}};
  for (experiment_cases& experiment : by_experiment(all)) {
    std::erase_if(experiment.axes, [&](const std::string& axis) { return is_among(tuned, axis); });
    for (contest& rivals : contests_of(experiment)) {
      if (predicted) rivals.resolution = resolution_of_predictions;
      content.group_starts.push_back(content.rows.size());
      for (const results::case_record* record : worth_showing(rivals))
        content.rows.push_back(ranking_row(experiment, rivals, *record, all.context));
      if (!emulated) content.notes.push_back(winner_line(experiment, rivals));
    }
  }
  content.notes_title = predicted ? "Predicted winners, whose results are not verified" : "Winners";
  content.omits_advice = true;
  return content;
}

}  // namespace cuvette::detail::report
