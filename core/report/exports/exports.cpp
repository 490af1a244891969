#include "report/exports/exports.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "results/baselines.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::report {
namespace {

std::string csv_text(std::string text) {
  const std::size_t first = text.find_first_not_of(" \n");
  if (first != std::string::npos &&
      std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos) {
    text.insert(0, 1, '\'');
  }
  // Semicolons and tabs too, since some spreadsheets split on them.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  return fmt::format("\"{}\"", base::replace_all(std::move(text), "\"", "\"\""));
}

std::string csv_number(double value) { return std::isfinite(value) ? base::shortest(value) : ""; }
std::string csv_rate(double value) { return value > 0 ? csv_number(value) : ""; }

void add_interval(std::vector<std::string>& cells, const results::interval* value) {
  for (const auto member :
       {&results::interval::median, &results::interval::low, &results::interval::high}) {
    cells.push_back(value != nullptr ? csv_number(value->*member) : "");
  }
}

/// A column for each metric that any case has. Emulated ones have columns of their own.
class counter_columns {
 public:
  explicit counter_columns(const results::run& all) {
    for (const results::case_record& record : all.cases) {
      for (const auto& [name, value] : record.counters) measured_.insert(name);
      if (!record.emulated_counters) continue;
      for (const auto& [name, value] : record.emulated_counters->values) emulated_.insert(name);
    }
  }

  void add_titles(std::vector<std::string>& header) const {
    for (const std::string& name : measured_) header.push_back(csv_text(name));
    if (!emulated_.empty()) header.emplace_back("emulated_at");
    for (const std::string& name : emulated_) header.push_back(csv_text("emulated_" + name));
  }

  void add_cells(std::vector<std::string>& cells, const results::case_record& record) const {
    const auto add = [&](const std::set<std::string>& names, const results::counter_values& from) {
      for (const std::string& name : names)
        cells.push_back(from.contains(name) ? csv_number(from.at(name)) : "");
    };
    add(measured_, record.counters);
    if (emulated_.empty()) return;
    const auto guess = record.emulated_counters.value_or(results::emulated_counters_record{});
    cells.push_back(csv_text(results::to_string(guess.params)));
    add(emulated_, guess.values);
  }

 private:
  std::set<std::string> measured_;
  std::set<std::string> emulated_;
};

}  // namespace

std::string to_csv(const results::run& all) {
  std::vector<std::string> axes;
  for (const results::case_record& record : all.cases) {
    for (const auto& [name, value] : record.id.params) {
      if (std::ranges::find(axes, name) == axes.end()) axes.push_back(name);
    }
  }
  std::vector<std::string> header{"experiment",
                                  "variant",
                                  "status",
                                  "median_ns",
                                  "low_ns",
                                  "high_ns",
                                  "gb_per_s",
                                  "gflop_per_s",
                                  "speedup",
                                  "speedup_low",
                                  "speedup_high",
                                  "verdict",
                                  "backend",
                                  "device",
                                  "message",
                                  "max_absolute_error",
                                  "max_relative_error",
                                  "host_ns",
                                  "clock_ghz",
                                  "joules"};
  const counter_columns counters(all);
  counters.add_titles(header);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const bool taken = std::ranges::find(header, axes[i]) != header.end();
    header.insert(header.begin() + static_cast<std::ptrdiff_t>(2 + i),
                  csv_text(taken ? "axis_" + axes[i] : axes[i]));
  }
  std::string text = base::join(header, ",") + "\r\n";

  const std::vector<std::optional<results::speedup>> speedups =
      results::speedups_over_baseline(all);
  const bool emulated = all.context.emulated();
  for (std::size_t i = 0; i < all.cases.size(); ++i) {
    const results::case_record& record = all.cases[i];
    const std::optional<results::speedup>& gain = speedups[i];
    std::vector<std::string> cells{csv_text(record.id.experiment), csv_text(record.id.variant)};
    for (const std::string& axis : axes) {
      const results::axis_value* value = results::find_axis(record.id.params, axis);
      const std::string spelt = value != nullptr ? results::to_string(*value) : "";
      cells.push_back(results::as_number(value) ? spelt : csv_text(spelt));
    }
    cells.emplace_back(cuvette::to_string(record.state));
    add_interval(cells, record.time_ns ? &*record.time_ns : nullptr);
    cells.push_back(emulated ? "" : csv_rate(record.bandwidth()));
    cells.push_back(emulated ? "" : csv_rate(record.flop_rate()));
    add_interval(cells, gain ? &gain->ratio : nullptr);
    cells.insert(cells.end(), {gain ? results::to_string(gain->outcome) : "",
                               csv_text(all.context.backend_name()),
                               csv_text(all.context.device.name), csv_text(record.message)});
    const results::error_record error = record.error.value_or(results::error_record{});
    cells.insert(cells.end(), {csv_number(error.max_absolute), csv_number(error.max_relative)});
    const results::measurement method = record.measured.value_or(results::measurement{});
    for (const std::optional<double>& value : {method.host_ns, method.clock_ghz, method.joules})
      cells.push_back(value ? csv_number(*value) : "");
    counters.add_cells(cells, record);
    text += base::join(cells, ",") + "\r\n";
  }
  return text;
}

std::string to_benchmark_json(const results::run& all) {
  base::json benchmarks = base::json::array();
  for (const results::case_record& record : all.cases) {
    if (!record.rankable() || !record.time_ns) continue;
    std::string name = record.id.experiment + '/' + record.id.variant;
    for (const auto& [axis, value] : record.id.params)
      name += fmt::format("/{}:{}", axis, results::to_string(value));
    base::json entry = {{"name", name},
                        {"family_index", benchmarks.size()},
                        {"per_family_instance_index", 0},
                        {"run_name", name},
                        {"run_type", "iteration"},
                        {"repetitions", 1},
                        {"repetition_index", 0},
                        {"threads", 1},
                        {"iterations", record.measured ? record.measured->samples : 1},
                        {"real_time", record.time_ns->median},
                        {"cpu_time", record.time_ns->median},
                        {"time_unit", "ns"}};
    if (!all.context.emulated() && record.bandwidth() > 0) {
      entry["bytes_per_second"] = record.bandwidth() * 1e9;
    }
    benchmarks.push_back(std::move(entry));
  }
  const base::json context = {
      {"date", all.context.started},           {"executable", "cuvette"},
      {"backend", all.context.backend_name()}, {"device", all.context.device.name},
      {"library_build_type", "release"},       {"json_schema_version", 1}};
  return base::dump({{"context", context}, {"benchmarks", benchmarks}}, 1) + '\n';
}

}  // namespace cuvette::detail::report
