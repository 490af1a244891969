#pragma once

#include "cli/output.hpp"
#include "sweep/run_plan.hpp"

namespace cuvette::cli {

/// The options of the subcommands that run experiments.
struct sweep_options {
  std::vector<std::string> names;  ///< patterns, and paths of .cu files
  bool all = false;
  std::vector<std::string> axes;
  detail::pool_options workers;  ///< without the files among the names
  detail::plan_options run;
  output_paths output;

  /// These throw `usage_error` if nothing is named, or build options lack a file.
  detail::pool_options workers_with_files() const;
  detail::selection selection() const;
};

/// What a subcommand adds to a sweep.
struct sweep_steps {
  /// The machine to predict for, once the device and the cases are known.
  std::function<std::optional<detail::machine>(const detail::run_context&, const detail::plan&)>
      choose_machine{};
  std::function<detail::table(const detail::results&, const std::vector<detail::experiment_info>&)>
      tabulate;
};

/// Runs what the options name, with a progress bar, and shows the results. Returns the exit status.
int run_sweep(const sweep_options& options, const sweep_steps& steps);

}  // namespace cuvette::cli
