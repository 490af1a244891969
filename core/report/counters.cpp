#include "report/counters.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "results/metric.hpp"

namespace cuvette::detail::report {
namespace {

namespace metric = results::metric;

std::string count_text(double count) { return base::format_amount(count, " "); }

/// Blank for none, so that what no case does takes no column.
std::string count_if_any(double count) { return count > 0 ? count_text(count) : ""; }
std::string percent_text(double percent) { return base::format_percent(percent / 100, 0); }
std::string percent_if_any(double percent) { return percent > 0 ? percent_text(percent) : ""; }
std::string bytes_text(double bytes) { return base::format_bytes(std::round(bytes)); }

std::string whole_value_text(double value) {
  return value == std::floor(value) ? fmt::format("{:.0f}", value) : base::significant(value, 4);
}

struct condensed_column {
  const char* title;
  std::string (*text)(double);
  std::vector<const char*> terms;      ///< the metrics that it sums
  std::vector<const char*> sectors{};  ///< if those are requests
};

std::vector<condensed_column> work_columns() {
  return {{"instructions", count_text, {metric::instructions}},
          {"loads × sectors", count_if_any, {metric::load_requests}, {metric::load_sectors}},
          {"stores × sectors", count_if_any, {metric::store_requests}, {metric::store_sectors}},
          {"atomics × sectors",
           count_if_any,
           {metric::atom_requests, metric::red_requests},
           {metric::atom_sectors, metric::red_sectors}},
          {"shared wavefronts",
           count_if_any,
           {metric::shared_loads, metric::shared_stores, metric::shared_atomics}},
          {"DRAM read", bytes_text, {metric::dram_read}},
          {"DRAM written", bytes_text, {metric::dram_written}}};
}

std::vector<condensed_column> share_columns() {
  return {{"over", base::format_time, {metric::duration}},
          {"issue", percent_text, {metric::issue_busy}},
          {"ALU", percent_text, {metric::alu_busy}},
          {"FMA", percent_text, {metric::fma_busy}},
          {"FP64", percent_if_any, {metric::fp64_busy}},
          {"XU", percent_if_any, {metric::xu_busy}},
          {"tensor", percent_if_any, {metric::tensor_busy}},
          {"L1", percent_text, {metric::l1_busy}},
          {"L2", percent_text, {metric::l2_busy}},
          {"DRAM", percent_text, {metric::dram_busy}},
          {"L1 hits", percent_text, {metric::l1_hits}},
          {"L2 hits", percent_text, {metric::l2_hits}},
          {"occupancy", percent_text, {metric::occupancy}}};
}

struct counted_case {
  const results::case_id* id;
  const results::counter_values* values;
  std::string other_sizes{};  ///< if the values are not for its own

  /// If not, they were asked for by name, and are shown so.
  bool has_default_set() const {
    return std::ranges::all_of(
        std::array{metric::instructions, metric::load_requests, metric::store_requests,
                   metric::atom_requests, metric::red_requests, metric::load_sectors,
                   metric::store_sectors, metric::atom_sectors, metric::red_sectors},
        [&](const char* name) { return values->contains(name); });
  }

  std::optional<double> sum_of(const std::vector<const char*>& names) const {
    std::optional<double> sum;
    for (const char* name : names) {
      if (const auto found = values->find(name); found != values->end())
        sum = sum.value_or(0) + found->second;
    }
    return sum;
  }
};

counter_table start_table(std::string title) {
  return {
      std::move(title),
      {{{"experiment"}, {"variant"}, {.title = "axes", .may_head = true}, {"but emulated at"}}}};
}

void add_cell(counter_table& to, const std::string& text, std::optional<double> number = {}) {
  to.content.rows.back().emplace_back(text);
  to.numbers.back().push_back(number);
}

void start_row(counter_table& to, const counted_case& each) {
  to.content.rows.emplace_back();
  to.numbers.emplace_back();
  for (const std::string& text : {each.id->experiment, each.id->variant,
                                  results::to_string(each.id->params), each.other_sizes})
    add_cell(to, text);
}

counter_table condense(std::string title, const std::vector<condensed_column>& columns,
                       const std::vector<counted_case>& cases) {
  counter_table made = start_table(std::move(title));
  for (const condensed_column& column : columns)
    made.content.columns.push_back({column.title, align::right});
  for (const counted_case& each : cases) {
    const auto has = [&](const condensed_column& column) {
      return each.sum_of(column.terms).has_value();
    };
    if (!each.has_default_set() || std::ranges::none_of(columns, has)) continue;
    start_row(made, each);
    for (const condensed_column& column : columns) {
      const std::optional<double> sum = each.sum_of(column.terms);
      std::string text = sum ? column.text(*sum) : "";
      if (const auto sectors = each.sum_of(column.sectors); sectors && sum && *sum > 0)
        text += fmt::format(" × {:.1f}", *sectors / *sum);
      add_cell(made, text, sum);
    }
  }
  return made;
}

/// A row for each metric, since their names are too long for the heads of columns.
counter_table list_the_rest(std::string title, const std::vector<counted_case>& cases) {
  counter_table made = start_table(std::move(title));
  made.content.columns.insert(made.content.columns.end(), {{"metric"}, {"value", align::right}});
  for (const counted_case& each : cases) {
    const bool is_condensed = each.has_default_set();
    for (const auto& [name, value] : *each.values) {
      if (is_condensed && metric::is_default(name)) continue;
      start_row(made, each);
      add_cell(made, name);
      add_cell(made, whole_value_text(value), value);
    }
  }
  return made;
}

}  // namespace

std::vector<counter_table> counter_tables(const results::run& all) {
  std::vector<counted_case> measured;
  std::vector<counted_case> emulated;
  for (const results::case_record& record : all.cases) {
    if (!record.counters.empty()) measured.push_back({&record.id, &record.counters});
    if (const auto& guess = record.emulated_counters)
      emulated.push_back({&record.id, &guess->values, results::to_string(guess->params)});
  }
  std::vector<counter_table> tables;
  const auto add = [&](const std::string& kind, const std::vector<counted_case>& cases) {
    tables.push_back(condense(kind + ": the work of one launch", work_columns(), cases));
    tables.push_back(condense(kind + ": how busy each unit is", share_columns(), cases));
    tables.push_back(list_the_rest(kind + ": by name", cases));
  };
  add("Hardware counters", measured);
  add("Emulated counters, not measured", emulated);
  std::erase_if(tables, [](const counter_table& each) { return each.content.rows.empty(); });
  return tables;
}

}  // namespace cuvette::detail::report
