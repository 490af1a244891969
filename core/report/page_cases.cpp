#include "report/page_cases.hpp"

#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "report/contests.hpp"
#include "report/models.hpp"
#include "report/scales.hpp"
#include "report/summary.hpp"
#include "results/baselines.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::report {
namespace {

/// Six digits: enough for all that the page shows, in half the text.
double shortened(double value) {
  if (!(value > 0)) return 0;
  const double factor = std::pow(10.0, std::max(5 - std::floor(std::log10(value)), 0.0));
  return std::round(value * factor) / factor;
}

base::json curve_of(const model::series_model& model, bool emulated) {
  constexpr int steps = 48;
  base::json points = base::json::array();
  for (int i = 0; i <= steps; ++i) {
    const double size =
        model.sizes.front() * std::pow(model.sizes.back() / model.sizes.front(), 1.0 * i / steps);
    points.push_back(
        {shortened(size), shortened(model.time_at(size)), shortened(model.work_at(size))});
  }
  return {{"over", model.over.name},
          {"unit", emulated ? "" : model.unit_name()},
          {"formula", formula(model, emulated)},
          {"points", std::move(points)}};
}

class case_writer {
 public:
  explicit case_writer(const results::run& all)
      : all_(&all), speedups_(results::speedups_over_baseline(all)) {}

  /// Each curve is then written with the first case of its series.
  void fit_curves(const experiment_cases& experiment, const model::scale& over) {
    constexpr std::size_t most_curves = 24;
    curves_.clear();
    for (const model::series_model& model :
         model::fit_series(experiment.cases, over, most_curves)) {
      if (model.fit && !model.is_poor())
        curves_[model.cases.front()] = curve_of(model, all_->context.emulated());
    }
  }

  /// A list of the problem's cases.
  std::string write(const experiment_cases& experiment, const contest& rivals) {
    std::unordered_map<const results::case_record*, std::size_t> places;
    for (const results::case_record* each : rivals.leaders) places.emplace(each, places.size() + 1);
    base::json list = base::json::array();
    for (const results::case_record* record : rivals.entrants) {
      if (record->skipped_because == results::skip_cause::infeasible) continue;
      base::field_writer entry = describe(*record);
      if (const auto place = places.find(record); place != places.end())
        entry("place", place->second);
      if (competes(*record) && !all_->context.emulated() && !all_->context.predicted())
        add_standing(entry, experiment, rivals, *record);
      list.push_back(std::move(entry.object));
    }
    return script_text(list);
  }

  const base::json& phrases() const { return phrases_; }

 private:
  /// The place in `phrases` of a text, which many cases may share.
  std::size_t phrase(const table_cell& said) {
    const auto [entry, is_new] = places_.try_emplace({said.text, said.colour}, phrases_.size());
    if (is_new) {
      phrases_.push_back({{"text", said.text}, {"tone", class_of(said.colour)}});
    }
    return entry->second;
  }

  base::field_writer describe(const results::case_record& record) {
    const bool emulated = all_->context.emulated();
    base::field_writer entry;
    entry("variant", record.id.variant);
    entry("params", record.id.params);
    entry("status", phrase(status_cell(record.state)));
    entry("bytes", record.bytes);
    entry("flops", record.flops);
    if (const auto& time = record.time_ns; time && record.rankable()) {
      entry("time", shortened(time->median));
      entry("low", shortened(time->low));
      entry("high", shortened(time->high));
    } else if (time) {
      entry("tooShort", phrase(time_text(record)));
    }
    if (was_dropped(record)) entry("dropped", true);
    if (const auto& gain = speedups_[static_cast<std::size_t>(&record - all_->cases.data())]) {
      entry("ratio", shortened(gain->ratio.median));
      entry("speedup", phrase(speedup_cell(*gain)));
    }
    if (const auto& guess = record.predicted; guess && !emulated) {
      entry("predicted", shortened(guess->time_ns));
      if (all_->context.predicted() || record.bears_out_prediction()) {
        entry("limiter", guess->limiter);
        entry("advice", phrase(guess->advice));
      }
    }
    if (const auto curve = curves_.find(&record); curve != curves_.end())
      entry.object["curve"] = curve->second;
    return entry;
  }

  void add_standing(base::field_writer& entry, const experiment_cases& experiment,
                    const contest& rivals, const results::case_record& record) {
    const results::case_record* baseline = rivals.baseline;
    if (&record != rivals.ranked.front()) {
      if (!rivals.is_beaten(record)) entry("tied", true);
      if (baseline == nullptr || baseline == &record || entry.object.count("place") == 0) return;
      if (const std::optional<margin> lead = rivals.margin_of(record, *baseline))
        entry("overBaseline", phrase(lead->against(experiment.baseline)));
      return;
    }
    if (baseline != nullptr && baseline != &record)
      entry("overBaseline", phrase(rivals.lead_over(*baseline, experiment.baseline)));
    if (const results::case_record* second = rivals.runner_up())
      entry("overRunnerUp", phrase(rivals.lead_over(*second, runner_up_name(experiment, rivals))));
  }

  const results::run* all_;
  std::vector<std::optional<results::speedup>> speedups_;
  std::unordered_map<const results::case_record*, base::json> curves_;
  base::json phrases_ = base::json::array();
  std::map<std::pair<std::string, tone>, std::size_t> places_;
};

/// All but its problems.
base::json outline(const experiment_cases& experiment, const std::vector<model::scale>& scales) {
  base::json list = base::json::array();
  for (const model::scale& each : scales)
    list.push_back({{"name", each.name}, {"moving", each.moving}, {"isWork", each.is_work}});
  return {{"name", experiment.name},
          {"baseline", experiment.baseline},
          {"axes", experiment.axes},
          {"sizes", experiment.sizes},
          {"scales", std::move(list)}};
}

}  // namespace

std::string script_text(const base::json& value) {
  return base::replace_all(base::dump(value), "<", "\\u003c");
}

void append_experiments(std::string& page, const results::run& all, const std::string& over) {
  case_writer writer(all);
  page += "\"experiments\":[";
  const char* opening = "{";
  for (const experiment_cases& experiment : by_experiment(all)) {
    const std::vector<model::scale> scales = chart_scales(experiment, over);
    if (!scales.empty()) writer.fit_curves(experiment, scales.front());
    page += std::exchange(opening, ",{");
    page += "\"problems\":[";
    const char* separator = "";
    for (const contest& rivals : contests_of(experiment))
      page += std::exchange(separator, ",") + writer.write(experiment, rivals);
    page += "]," + script_text(outline(experiment, scales)).substr(1);
  }
  page += "],\"phrases\":" + script_text(writer.phrases());
}

}  // namespace cuvette::detail::report
