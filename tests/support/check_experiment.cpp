#include "support/check_experiment.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "sweep/run_plan.hpp"

void check_experiment(const std::string& stem, bool on_gpu, bool must_verify, bool nvcc_has_it) {
  using namespace cuvette::detail;
  const bool by_nvcc = nvcc_has_it && sweep::lack_of_ptx().empty();
  if (const std::string reason = on_gpu ? sweep::lack_of_gpu() : ""; !reason.empty()) {
    MESSAGE("skipped: ", reason);
    return;
  }
  const backend::target where = on_gpu    ? backend::target::gpu
                                : by_nvcc ? backend::target::ptx
                                          : backend::target::cpu;
  sweep::worker_pool workers({.where = where, .output = sweep::worker_output::to_stderr},
                             results::run_mode::check);
  const auto experiment = std::ranges::find(workers.catalog, stem, &cases::experiment_info::stem);
  REQUIRE(experiment != workers.catalog.end());
  const cases::plan awkward({*experiment}, {{"*"}, {}}, results::run_mode::check,
                            cases::default_size_on(where));
  const std::vector<results::case_record> records =
      sweep::run_plan(workers, awkward, {.dispatch = {.job = {.mode = results::run_mode::check}}})
          .whole()
          .cases;

  REQUIRE(records.size() == awkward.case_count());
  for (const results::case_record& record : records) {
    CHECK_MESSAGE(!failed(record.state), record.id.title(), ": ", record.message);
  }
  const auto count = [&](cuvette::status state) {
    return std::ranges::count_if(records, [&](const results::case_record& record) {
      return record.state == state && !record.timing_only.value_or(false);
    });
  };
  if (count(cuvette::status::unchecked) > 0) {
    CHECK_MESSAGE(!(must_verify && experiment->has_args), stem, " needs a reference or a check");
    MESSAGE("skipped: it ran without a fault, but has no reference or check");
  } else if (count(cuvette::status::ok) == 0) {
    MESSAGE("skipped: ", records.at(0).message);
  }
}
