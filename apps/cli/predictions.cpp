#include "cli/predictions.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/process.hpp"
#include "cases/axes.hpp"
#include "model/prediction.hpp"

namespace cuvette::cli {

using namespace detail;

std::vector<std::string> machine_folders() {
  const std::string data = environment("XDG_DATA_HOME");
  return {(data.empty() ? environment("HOME") + "/.local/share" : data) + "/cuvette/machines",
          support_folder()};
}

option machine_option(std::optional<machine>& profile, const std::string& help) {
  return {"--machine", "NAME|FILE", help,
          [&profile](const std::string& name) { profile = find_machine(name, machine_folders()); }};
}

std::optional<machine> machine_for(const run_context& context) {
  for (const machine& profile : machines_in(machine_folders())) {
    if (context.emulated() ? profile.name == "h200" : profile.device.name == context.device.name) {
      return profile;
    }
  }
  return std::nullopt;
}

laboratory tracing_laboratory(laboratory_options options) {
  options.backend = backend_choice::cpu;
  options.instrumented = true;
  options.devices.clear();
  options.output = worker_output::discarded;
  return laboratory(options);
}

void trace(laboratory& lab, const plan& sweep, const std::vector<job>& jobs, const machine& profile,
           dispatch_options options, const std::function<void(case_record)>& take) {
  options.job.mode = job_mode::trace;
  options.job.multiprocessors = static_cast<int>(profile.device.multiprocessors);
  dispatch(sweep, jobs, lab.stations, options, {take});
  lab.close();
}

void add_predictions(results& all, const plan& sweep, const machine& profile,
                     const sweep_options& options) {
  const bool enlarge =
      all.context.emulated() && std::ranges::none_of(options.axes, [](const std::string& text) {
        return axis_option(text).name() == size_axis;
      });
  std::unordered_map<std::string, case_record*> timed;
  for (case_record& record : all.cases) {
    if (record.rankable()) timed.emplace(case_key(record), &record);
  }
  std::vector<job> jobs;
  std::unordered_map<std::string, case_record*> owners;  // by the key of the traced case
  for (const job& work : sweep.jobs()) {
    const experiment_info& experiment = sweep.experiment_of(work);
    if (!experiment.has_args) continue;  // it gets no launch that it did not ask for
    job wanted{work.experiment, work.params, {}};
    for (std::size_t i = 0; i < wanted.params.size() && enlarge; ++i) {
      if (wanted.params[i].first == size_axis)
        wanted.params[i].second = experiment.axes.at(i).initial;
    }
    for (std::size_t i = 0; i < work.cases.size(); ++i) {
      const auto found = timed.find(case_key(sweep.blank(work, i)));
      if (found == timed.end() || experiment.variants.at(work.cases[i].variant).gpu_only) continue;
      wanted.cases.push_back(work.cases[i]);
      owners.emplace(case_key(sweep.blank(wanted, wanted.cases.size() - 1)), found->second);
    }
    if (!wanted.cases.empty()) jobs.push_back(std::move(wanted));
  }
  if (jobs.empty()) return;

  laboratory_options quiet = options.lab;
  quiet.experiments.optional = true;
  laboratory lab = tracing_laboratory(quiet);
  dispatch_options brief = options.dispatch;
  brief.timeout_seconds = std::min(brief.timeout_seconds, 5.0);
  trace(lab, sweep, jobs, profile, brief, [&](case_record traced) {
    const auto found = owners.find(case_key(traced));
    if (found == owners.end()) return;
    case_record& record = *found->second;
    if (traced.state == status::wrong) record.warnings.push_back("when traced, " + traced.message);
    if (traced.trace.empty()) return;
    traced.launch = record.launch;
    record.predicted = predict(profile, traced, options.dispatch.job.cold_cache);
    if (const axis_value* n = find_axis(traced.params, size_axis);
        n != nullptr && traced.params != record.params) {
      record.predicted->params = {{size_axis, *n}};
    }
  });
}

}  // namespace cuvette::cli
