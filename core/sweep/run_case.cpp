#include <cuvette/error.hpp>
#include <cuvette/run_case.hpp>

#include "base/text.hpp"
#include "sweep/run_plan.hpp"

namespace cuvette::detail {

case_result run_case(const case_options& options, const char* header) {
  sweep::look_beside_header(header);
  const bool is_file = options.experiment.ends_with(".cu");
  sweep::sources experiments;
  if (is_file) experiments.files = {options.experiment};
  sweep::worker_pool workers({.experiments = experiments,
                              .where = options.on_gpu ? backend::target::gpu : backend::target::cpu,
                              .output = sweep::worker_output::to_stderr},
                             results::run_mode::check);
  // Planned as a run, which takes one value for each axis.
  const cases::plan one(
      workers.catalog,
      {{(is_file ? "*" : options.experiment) + '/' + options.variant}, options.axes},
      results::run_mode::run, cases::default_size::small);
  if (one.case_count() != 1) {
    throw usage_error(fmt::format(
        "run_case needs one case, but these options name {}; give each axis and constant one value",
        one.case_count()));
  }
  const sweep::plan_options checking{
      .dispatch = {.job = {.mode = results::run_mode::check, .seed = options.seed}}};
  const results::case_record record = sweep::run_plan(workers, one, checking).whole().cases.front();
  return {record.state, record.message};
}

bool gpu_available(const char* header) {
  sweep::look_beside_header(header);
  static const bool available = sweep::lack_of_gpu().empty();
  return available;
}

}  // namespace cuvette::detail
