#pragma once

#include "cases/plan.hpp"
#include "sweep/worker_pool.hpp"

// Hardware counters are read when all timing is over, in workers of their own. So CUPTI's profiler
// is never in a process that times.
namespace cuvette::detail::sweep {

struct counter_plan {
  std::vector<std::string> metrics;  ///< each once, and without the defaults that the chip lacks
  std::string obstacle;              ///< why they cannot be read; empty if they can
};

/// Asks a worker, and then closes it. Throws `usage_error` for a metric that the chip lacks.
counter_plan plan_counters(worker_pool& workers, const std::vector<std::string>& wanted);

/// Reads the metrics for each case of the plan that has passed and lacks any of them. A failure
/// meanwhile is a warning, and leaves the case as it was.
void add_counters(results::run& all, worker_pool& workers, cases::plan chosen,
                  const std::vector<std::string>& metrics, dispatch_options options,
                  const dispatch_listener& listener);

/// Gives the cases that have no measured counters those of `metrics` that their predictions have.
/// Returns the number of cases that have passed, and are left with neither kind.
std::size_t adopt_emulated_counters(results::run& all, const std::vector<std::string>& metrics);

/// The same for a run without predictions, which it traces for that purpose alone.
std::size_t emulate_counters(results::run& all, const worker_pool& workers,
                             const cases::plan& chosen, const std::vector<std::string>& metrics,
                             const dispatch_options& options);

}  // namespace cuvette::detail::sweep
