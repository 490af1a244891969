#include "report/html.hpp"

#include "base/units.hpp"
#include "report/counters.hpp"
#include "report/page_cases.hpp"
#include "report/page_frame.hpp"
#include "report/remarks.hpp"
#include "report/summary.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::report {
namespace {

base::json describe(const remark& note) {
  base::json findings = base::json::array();
  if (note.shade == tone::bad) {
    for (const results::finding& each : note.first->findings) {
      if (each.accepted) continue;
      findings.push_back(
          {{"place", place_text(each)}, {"kind", each.kind}, {"text", each.message}});
    }
  }
  return {{"subject", note.subject()},
          {"status", cuvette::to_string(note.first->state)},
          {"text", note.text},
          {"findings", findings}};
}

base::json describe(const counter_table& counted) {
  base::json columns = base::json::array();
  for (const table_column& column : counted.content.columns)
    columns.push_back({{"title", column.title}, {"numeric", column.side == align::right}});
  base::json rows = base::json::array();
  for (std::size_t row = 0; row < counted.content.rows.size(); ++row) {
    base::json& cells = rows.emplace_back(base::json::array());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      base::field_writer cell;
      cell("text", counted.content.rows[row][i].text);
      cell("number", counted.numbers[row][i]);
      cells.push_back(std::move(cell.object));
    }
  }
  return {{"title", counted.title}, {"columns", std::move(columns)}, {"rows", std::move(rows)}};
}

base::json roof_of(const results::device_record& device,
                   const std::vector<model::machine>& profiles) {
  const auto profile = std::ranges::find_if(
      profiles, [&](const model::machine& each) { return each.device.name == device.name; });
  const bool known = profile != profiles.end();
  return {{"bandwidth", known ? profile->dram_copy_bandwidth : device.peak_bandwidth},
          {"fp32", known ? profile->fp32_rate : 0}};
}

/// All but its experiments.
base::json describe(const results::named_results& run, const page_options& options) {
  const results::run_context& context = run.content.context;
  base::json failures = base::json::array();
  base::json notes = base::json::array();
  for (const remark& each : remarks(run.content))
    (each.shade == tone::bad ? failures : notes).push_back(describe(each));
  base::json counters = base::json::array();
  for (const counter_table& each : counter_tables(run.content)) counters.push_back(describe(each));
  return {{"name", run.name},
          {"headline", headline(context)},
          {"tally", tally(run.content)},
          {"context", base::encode(context)},
          {"emulated", context.emulated()},
          {"predicted", context.predicted()},
          {"roof", roof_of(context.device, options.profiles)},
          {"counters", std::move(counters)},
          {"failures", std::move(failures)},
          {"notes", std::move(notes)}};
}

}  // namespace

std::string to_html(const std::vector<results::named_results>& runs, const page_options& options) {
  auto [page, tail] =
      read_frame(options.assets, "report.html", {"report.css"},
                 {"widgets.js", "runs.js", "plot.js", "answer.js", "charts.js", "speedups.js",
                  "heat.js", "limits.js", "cases.js", "counters.js", "report.js"});
  page += fmt::format(R"({{"timeUnits":{},"runs":[)", script_text(base::time_units));
  for (const results::named_results& run : runs) {
    page += &run == runs.data() ? "{" : ",{";
    append_experiments(page, run.content, options.over);
    page += ',' + script_text(describe(run, options)).substr(1);
  }
  return std::move(page) + "]}" + tail;
}

}  // namespace cuvette::detail::report
