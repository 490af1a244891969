#include <cuvette/error.hpp>
#include <cuvette/run_case.hpp>

#include "base/text.hpp"
#include "sweep/run_plan.hpp"

namespace cuvette {

case_result run_case(const case_options& options) {
  using namespace detail;
  sweep::worker_pool workers({.where = options.on_gpu ? backend::target::gpu : backend::target::cpu,
                              .output = sweep::worker_output::to_stderr},
                             results::run_mode::check);
  // Planned as a run, which takes one value for each axis.
  const cases::plan one(workers.catalog,
                        {{options.experiment + '/' + options.variant}, options.axes},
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

bool gpu_available() {
  static const bool available = detail::sweep::lack_of_gpu().empty();
  return available;
}

}  // namespace cuvette
