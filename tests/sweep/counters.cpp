#include "sweep/counters.hpp"

#include <doctest/doctest.h>

#include "support/records.hpp"

using namespace cuvette::detail;

TEST_CASE("emulated counters stand in only where none were measured") {
  results::run all = gpu_run({timed("measured", 1, 100), timed("traced", 1, 100),
                              timed("untraced", 1, 100), broken("wrong", 1)});
  results::prediction_record guess;
  guess.machine = "h200";
  guess.params = {{"n", 1000}};
  guess.counters = {{"a", 1}, {"b", 2}};
  all.cases[0].predicted = all.cases[1].predicted = guess;
  all.cases[0].counters = {{"a", 3}};

  CHECK(sweep::adopt_emulated_counters(all, {"c"}) == 2);
  CHECK(sweep::adopt_emulated_counters(all, {"a", "c"}) == 1);
  CHECK(!all.cases[0].emulated_counters);
  CHECK(all.cases[1].counters.empty());
  const auto emulated =
      all.cases[1].emulated_counters.value_or(results::emulated_counters_record{});
  CHECK(emulated.values == results::counter_values{{"a", 1}});
  CHECK(emulated.params == guess.params);
}
