#include "sweep/predictions.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <unordered_map>

#include "model/prediction.hpp"

namespace cuvette::detail::sweep {
namespace {

void trace(worker_pool& tracers, const cases::plan& chosen, const model::machine& profile,
           dispatch_options options, const dispatch_listener& listener) {
  options.job.mode = results::run_mode::predict;
  options.job.multiprocessors = static_cast<int>(profile.device.multiprocessors);
  dispatch(chosen.jobs_to_share(tracers.slots.size()), tracers.slots, options, listener);
}

}  // namespace

std::vector<std::string> machine_folders() {
  const std::string data = base::environment("XDG_DATA_HOME");
  return {(data.empty() ? base::environment("HOME") + "/.local/share" : data) + "/cuvette/machines",
          support_folder()};
}

std::optional<model::machine> machine_for(const results::run_context& context) {
  for (const model::machine& profile : model::machines_in(machine_folders())) {
    if (context.emulated() ? profile.name == "h200" : profile.device.name == context.device.name) {
      return profile;
    }
  }
  return std::nullopt;
}

void predict_cases(worker_pool& tracers, const cases::plan& chosen, const model::machine& profile,
                   const predictor& predict, const dispatch_options& options,
                   const dispatch_listener& listener) {
  const auto take = [&](results::case_record record) {
    if (!record.trace.empty()) {
      const double time =
          record.predicted.emplace(predict(profile, record, options.job.cold_cache)).time_ns;
      record.time_ns = {time, time, time};
      record.trace.clear();
    }
    listener.result(std::move(record));
  };
  trace(tracers, chosen, profile, options, {take, listener.warning, listener.tick});
}

std::string add_predictions(results::run& all, const worker_pool& timers, cases::plan chosen,
                            const model::machine& profile, dispatch_options options) try {
  const auto experiment_of = [&](const results::case_id& id) -> const cases::experiment_info& {
    return *std::ranges::find(timers.catalog, id.experiment, &cases::experiment_info::name);
  };
  std::unordered_map<results::case_id, results::case_record*, results::case_id::hash> timed;
  for (results::case_record& record : all.cases) {
    if (record.rankable()) timed.emplace(record.id, &record);
  }
  chosen.keep_cases([&](const results::case_id& id) {
    const cases::experiment_info& experiment = experiment_of(id);
    // One without arguments gets no launch that it did not ask for.
    return timed.contains(id) && experiment.has_args;
  });
  if (chosen.jobs().empty()) return "";

  options.timeout_seconds = std::min(options.timeout_seconds, 5.0);
  options.job.at_full_size = chosen.is_scaled_down();
  const auto take = [&](results::case_record traced) {
    results::case_record& record = *timed.at(traced.id);
    if (traced.state == status::wrong)
      record.warnings.push_back({"when traced, " + traced.message});
    if (traced.trace.empty()) return;
    traced.launch = record.launch;
    results::prediction_record& guess =
        record.predicted.emplace(model::predict(profile, traced, options.job.cold_cache));
    if (!all.context.emulated() && !record.bears_out_prediction()) {
      guess.limiter = guess.busiest = guess.advice = "";
    }
    const cases::experiment_info& experiment = experiment_of(record.id);
    const results::axis_values problem = experiment.problem_of(record.id);
    if (const results::axis_values full = experiment.at_full_size(problem);
        options.job.at_full_size && full != problem) {
      guess.params = experiment.sizes_in(full);
    }
  };
  sources experiments = timers.origin.experiments;
  experiments.shown = build_output::none;
  // The ptx backend takes the objects of the GPU's worker, and so needs only a link.
  const bool on_cpu = timers.context.where == backend::target::cpu;
  worker_pool tracers({.experiments = experiments,
                       .where = on_cpu ? std::optional(backend::target::cpu) : std::nullopt,
                       .output = worker_output::discarded},
                      results::run_mode::predict);
  trace(tracers, chosen, profile, options, {take});
  tracers.close();
  return "";
} catch (const error& cause) {
  return cause.what();
}

}  // namespace cuvette::detail::sweep
