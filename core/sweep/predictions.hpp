#pragma once

#include "cases/plan.hpp"
#include "model/machine.hpp"
#include "sweep/worker_pool.hpp"

namespace cuvette::detail::sweep {

/// The user's folder of profiles, then Cuvette's own.
std::vector<std::string> machine_folders();

/// The profile of a run's GPU model, if there is one; the H200's for emulation.
std::optional<model::machine> machine_for(const results::run_context& context);

/// `model::predict`, or something that learns more from a trace on the way.
using predictor = std::function<results::prediction_record(
    const model::machine& profile, const results::case_record& traced, bool cold_cache)>;

/// Traces the cases of a plan, and hands over each with its predicted time.
void predict_cases(worker_pool& tracers, const cases::plan& chosen, const model::machine& profile,
                   const predictor& predict, const dispatch_options& options,
                   const dispatch_listener& listener);

/// Adds a prediction to each case that `timers` timed and that can be traced. Returns what kept it
/// from tracing any, or nothing: the measurements stand without them.
std::string add_predictions(results::run& all, const worker_pool& timers, cases::plan chosen,
                            const model::machine& profile, dispatch_options options);

}  // namespace cuvette::detail::sweep
