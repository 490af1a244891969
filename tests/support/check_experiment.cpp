#include "support/check_experiment.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "sweep/worker_pool.hpp"

void check_experiment(const std::string& stem, bool on_gpu) {
  using namespace cuvette::detail;
  laboratory lab({.backend = on_gpu ? backend_choice::automatic : backend_choice::cpu,
                  .instrumented = true,
                  .output = worker_output::to_stderr});
  if (on_gpu && lab.context.emulated()) {
    MESSAGE("skipped: ", lab.why_no_gpu);
    return;
  }
  const auto experiment = std::ranges::find(lab.catalog, stem, &experiment_info::stem);
  REQUIRE(experiment != lab.catalog.end());
  const plan sweep({*experiment}, {{"*"}, {}}, job_mode::check, !on_gpu);
  std::vector<case_record> records;
  dispatch(sweep, sweep.jobs(), lab.stations, {.job = {.mode = job_mode::check}},
           {[&](const case_record& record) { records.push_back(record); }});
  lab.close();

  REQUIRE(records.size() == sweep.case_count());
  for (const case_record& record : records) {
    CHECK_MESSAGE(!failed(record.state), title(record), ": ", record.message);
  }
  const auto was_skipped = [](const case_record& each) {
    return each.state == cuvette::status::skipped;
  };
  if (std::ranges::all_of(records, was_skipped)) MESSAGE("skipped: ", records.at(0).message);
}
