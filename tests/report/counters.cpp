#include "report/counters.hpp"

#include "report/exports/exports.hpp"
#include "report/summary.hpp"
#include "results/metric.hpp"
#include "support/errors.hpp"
#include "support/records.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::report;
namespace metric = results::metric;

namespace {

results::counter_values default_values() {
  results::counter_values values;
  for (const char* name : metric::defaults) values[name] = 0;
  values[metric::instructions] = 999'600;
  values[metric::load_requests] = 32'768;
  values[metric::load_sectors] = 4 * 32'768;
  values[metric::atom_requests] = 10;
  values[metric::red_requests] = 30;
  values[metric::red_sectors] = 60;
  values[metric::dram_read] = 4 << 20;
  values[metric::dram_busy] = 87.4;
  return values;
}

std::string cell_under(const counter_table& counted, const std::string& title) {
  const std::vector<table_column>& columns = counted.content.columns;
  const auto column = std::ranges::find(columns, title, &table_column::title);
  return counted.content.rows.at(0).at(column - columns.begin()).text;
}

}  // namespace

TEST_CASE("the default counters are condensed, and others stand under their names") {
  results::run all = gpu_run({timed("baseline", 1, 100), timed("uncounted", 1, 100)});
  CHECK(counter_tables(all).empty());
  all.cases[0].counters = default_values();
  all.cases[0].counters["lts__t_sectors.sum"] = 123'456'789;
  const std::vector<counter_table> tables = counter_tables(all);
  REQUIRE(tables.size() == 3);
  for (const counter_table& each : tables) CHECK(each.content.rows.size() == 1);
  CHECK(cell_under(tables[0], "instructions") == "1.00 M");
  CHECK(cell_under(tables[0], "loads × sectors") == "32.8 k × 4.0");
  CHECK(cell_under(tables[0], "stores × sectors").empty());
  CHECK(cell_under(tables[0], "atomics × sectors") == "40 × 1.5");
  CHECK(cell_under(tables[0], "DRAM read") == "4 MiB");
  CHECK(cell_under(tables[1], "DRAM") == "87%");
  CHECK(cell_under(tables[2], "metric") == "lts__t_sectors.sum");
  CHECK(cell_under(tables[2], "value") == "123456789");
}

TEST_CASE("a default counter that was asked for by name keeps its name") {
  results::run all = gpu_run({timed("baseline", 1, 100)});
  all.cases[0].counters = {{metric::dram_busy, 87.456}};
  const std::vector<counter_table> tables = counter_tables(all);
  REQUIRE(tables.size() == 1);
  CHECK(cell_under(tables[0], "metric") == metric::dram_busy);
  CHECK(cell_under(tables[0], "value") == "87.46");
}

TEST_CASE("emulated counters stand apart from measured ones, with their sizes") {
  results::run all = gpu_run({timed("real", 1, 100), timed("traced", 1, 100)});
  all.cases[0].counters = {{"=a|b", 5}};
  all.cases[1].emulated_counters = {"h200", {{"n", 1000}}, {{"=a|b", 7}}};
  const std::vector<counter_table> tables = counter_tables(all);
  REQUIRE(tables.size() == 2);
  check_mentions(tables[0].title, "Hardware");
  CHECK(cell_under(tables[0], "variant") == "real");
  check_mentions(tables[1].title, "Emulated counters, not measured");
  CHECK(cell_under(tables[1], "variant") == "traced");
  CHECK(cell_under(tables[1], "but emulated at") == "n=1000");

  check_mentions(to_text(all, results_table(all), false), tables[1].title);
  check_mentions(to_markdown(all, results_table(all)), "| traced | n=1 | n=1000 | =a\\|b | 7 |");
  const std::string csv = to_csv(all);
  check_mentions(csv, ",joules,'=a|b,emulated_at,emulated_=a|b\r\n");
  check_mentions(csv, ",5,,\r\n");
  check_mentions(csv, ",,n=1000,7\r\n");
}

TEST_CASE("the counters of a prediction are not shown unasked") {
  results::run all = gpu_run({timed("baseline", 1, 100)});
  all.cases[0].predicted.emplace().counters = default_values();
  CHECK(counter_tables(all).empty());
}
