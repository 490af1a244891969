#include "report/html.hpp"

#include <cmath>
#include <filesystem>

#include "base/files.hpp"
#include "report/models.hpp"
#include "report/summary.hpp"
#include "results/baselines.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::report {
namespace {

base::json curves(const results::run& all) {
  base::json list = base::json::array();
  for (const model::series_model& model : model::fit_series(all)) {
    if (!model.fit || model.is_poor()) continue;
    constexpr int steps = 60;
    base::json points = base::json::array();
    for (int i = 0; i <= steps; ++i) {
      const double n =
          model.sizes.front() * std::pow(model.sizes.back() / model.sizes.front(), 1.0 * i / steps);
      points.push_back({{"n", n},
                        {"time", model.time_at(n)},
                        {"bytes", model.unit == model::work_unit::bytes ? model.work_at(n) : 0}});
    }
    list.push_back({{"experiment", model.name.experiment},
                    {"variant", model.name.variant},
                    {"axes", results::to_string(model.name.params)},
                    {"formula", formula(model, all.context.emulated())},
                    {"points", points}});
  }
  return list;
}

base::json describe(const results::named_results& run,
                    const std::vector<model::machine>& profiles) {
  const results::run& all = run.content;
  const bool emulated = all.context.emulated();
  const std::vector<std::optional<results::speedup>> speedups =
      results::speedups_over_baseline(all);
  base::json cases = base::json::array();
  for (std::size_t i = 0; i < all.cases.size(); ++i) {
    const results::case_record& record = all.cases[i];
    if (record.skipped_because == results::skip_cause::infeasible) continue;
    base::json entry = {{"experiment", record.id.experiment},
                        {"variant", record.id.variant},
                        {"params", base::encode(record.id.params)},
                        {"axes", results::to_string(record.id.params)},
                        {"otherAxes", results::to_string(results::without_axis(
                                          record.id.params, results::size_axis))},
                        {"status", base::encode(record.state)},
                        {"bytes", emulated ? 0 : record.bytes},
                        {"flops", emulated ? 0 : record.flops}};
    if (const auto& time = record.time_ns; time && record.rankable()) {
      entry.update({{"time", time->median}, {"low", time->low}, {"high", time->high}});
    }
    if (record.measured && record.measured->below_floor) entry["below_floor"] = true;
    if (const std::optional<results::speedup>& gain = speedups[i]) {
      entry["speedup"] = {{"median", gain->ratio.median},
                          {"low", gain->ratio.low},
                          {"high", gain->ratio.high},
                          {"verdict", base::encode(gain->outcome)}};
    }
    if (const auto& guess = record.predicted; guess && !emulated) {
      entry.update(
          {{"predicted", guess->time_ns}, {"limiter", guess->limiter}, {"advice", guess->advice}});
    }
    cases.push_back(std::move(entry));
  }
  base::json notes = base::json::array();
  for (const table_cell& line : remarks(all)) {
    notes.push_back({{"text", line.text}, {"failure", line.colour == tone::bad}});
  }
  const auto profile = std::ranges::find_if(profiles, [&](const model::machine& each) {
    return each.device.name == all.context.device.name;
  });
  const bool known = profile != profiles.end();
  return {{"name", run.name},
          {"headline", headline(all.context)},
          {"tally", tally(all)},
          {"context", base::encode(all.context)},
          {"roof",
           {{"bandwidth", known ? profile->dram_copy_bandwidth : all.context.device.peak_bandwidth},
            {"fp32", known ? profile->fp32_rate : 0}}},
          {"remarks", notes},
          {"cases", cases},
          {"curves", curves(all)}};
}

}  // namespace

std::string to_html(const std::vector<results::named_results>& runs,
                    const std::vector<model::machine>& profiles, const std::string& assets) {
  base::json data = base::json::array();
  for (const results::named_results& run : runs) data.push_back(describe(run, profiles));
  const auto asset = [&](const char* name) {
    return base::read_file(std::filesystem::path(assets) / name);
  };
  std::string page = asset("report.html");
  page = base::replace_all(page, "/* style */", asset("report.css"));
  page = base::replace_all(
      page, "/* scripts */",
      asset("widgets.js") + asset("plot.js") + asset("charts.js") + asset("report.js"));
  // Last, so that no name is taken for a placeholder; and without "<", so that none ends the
  // element.
  return base::replace_all(page, "\"data\"", base::replace_all(base::dump(data), "<", "\\u003c"));
}

}  // namespace cuvette::detail::report
