#pragma once

#include "cli/output.hpp"
#include "sweep/run_plan.hpp"

namespace cuvette::detail::cli {

/// The options of the subcommands that run experiments.
struct sweep_options {
  std::vector<std::string> names;  ///< patterns, and paths of .cu files
  bool all = false;
  bool strict = false;
  std::vector<std::string> axes;
  sweep::pool_options workers;  ///< without the files among the names
  sweep::plan_options run;
  output_paths output;
  std::string against;  ///< a results file
  results::compare_options comparing;

  /// These throw `usage_error` if nothing is named, or build options lack a file.
  sweep::pool_options workers_with_files() const;
  cases::selection selection() const;
};

/// What a subcommand adds to a sweep.
struct sweep_steps {
  /// The mode whose cases are taken, if that is not the one that they run in.
  std::optional<results::run_mode> planned_as{};

  /// The machine to predict for, once the device and the cases are known.
  std::function<std::optional<model::machine>(const results::run_context&, const cases::plan&)>
      choose_machine{};
  std::function<report::table(const results::run&, const std::vector<cases::experiment_info>&)>
      tabulate{};

  /// Takes a whole run, in place of the table and the exports.
  std::function<void(const results::run&, const sweep::worker_pool&)> show{};
};

/// Runs what the options name, with a progress bar, and shows the results. Returns the exit status.
int run_sweep(const sweep_options& options, const sweep_steps& steps);

}  // namespace cuvette::detail::cli
