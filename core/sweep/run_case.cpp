#include <cuvette/error.hpp>
#include <cuvette/run_case.hpp>

#include "base/text.hpp"
#include "sweep/run_plan.hpp"

namespace cuvette {

case_result run_case(const case_options& options) {
  using namespace detail;
  worker_pool workers({.where = options.on_gpu ? backend::target::gpu : backend::target::cpu,
                       .output = worker_output::to_stderr},
                      run_mode::check);
  // Planned as a run, which takes one value for each axis.
  const plan one(workers.catalog, {{options.experiment + '/' + options.variant}, options.axes},
                 run_mode::run, default_size::small);
  if (one.case_count() != 1) {
    throw usage_error(fmt::format(
        "run_case needs one case, but these options name {}; give each axis and constant one value",
        one.case_count()));
  }
  const plan_options checking{.dispatch = {.job = {.mode = run_mode::check, .seed = options.seed}}};
  const case_record record = run_plan(workers, one, checking).whole().cases.front();
  return {record.state, record.message};
}

bool gpu_available() {
  static const bool available = detail::lack_of_gpu().empty();
  return available;
}

}  // namespace cuvette
