#pragma once

#include "cli/output.hpp"
#include "sweep/worker_pool.hpp"

namespace cuvette::cli {

/// The options of the subcommands that run experiments.
struct sweep_options {
  std::vector<std::string> names;
  bool all = false;
  std::vector<std::string> axes;
  detail::laboratory_options lab;
  detail::dispatch_options dispatch;
  std::optional<detail::shard_record> shard;
  bool resume = false;
  std::vector<std::string> sanitizer_tools;  ///< of compute-sanitizer, if the backend is the GPU
  output_paths output;

  /// Moves the .cu files among the names to `lab`, and returns what is to be run of them.
  detail::selection take_selection();
};

/// What a subcommand adds to a sweep.
struct sweep_steps {
  /// Called once all cases have run, and may add to their records.
  std::function<void(detail::results&, const detail::plan&)> annotate{};
  std::function<detail::table(const detail::results&, const std::vector<detail::experiment_info>&)>
      tabulate;
};

/// Plans, runs, stores and shows a sweep. Returns the exit status.
int run_sweep(sweep_options& options, const sweep_steps& steps);

}  // namespace cuvette::cli
