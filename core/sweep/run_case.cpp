#include <cuvette/error.hpp>
#include <cuvette/run_case.hpp>

#include "base/text.hpp"
#include "sweep/worker_pool.hpp"

namespace cuvette {

case_result run_case(const case_options& options) {
  using namespace detail;
  laboratory lab({.backend = options.on_gpu ? backend_choice::gpu : backend_choice::cpu,
                  .instrumented = true,
                  .output = worker_output::to_stderr});
  // Planned as a run, which takes one value for each axis, and at the small default size.
  const plan sweep(lab.catalog, {{options.experiment + '/' + options.variant}, options.axes},
                   job_mode::run, true);
  if (sweep.case_count() != 1) {
    throw usage_error(fmt::format(
        "run_case needs one case, but these options name {}; give each axis and constant one value",
        sweep.case_count()));
  }
  case_result result{};
  dispatch(sweep, sweep.jobs(), lab.stations,
           {.job = {.mode = job_mode::check, .seed = options.seed}},
           {[&](const case_record& record) { result = {record.state, record.message}; }});
  lab.close();
  return result;
}

bool gpu_available() {
  static const bool available = !detail::laboratory({.instrumented = true}).context.emulated();
  return available;
}

}  // namespace cuvette
