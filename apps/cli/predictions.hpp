#pragma once

#include "cli/commands.hpp"
#include "cli/sweep.hpp"
#include "model/machine.hpp"

// Where the runner, which traces, meets the model, which predicts.
namespace cuvette::cli {

/// The user's folder of profiles, then Cuvette's own.
std::vector<std::string> machine_folders();

option machine_option(std::optional<detail::machine>& profile, const std::string& help);

/// The profile of a run's GPU model, if there is one; the H200's for emulation.
std::optional<detail::machine> machine_for(const detail::run_context& context);

/// Starts the instrumented CPU build, with the experiments' own output discarded.
detail::laboratory tracing_laboratory(detail::laboratory_options options);

/// Traces jobs for a machine, and hands over each case with its `trace`.
void trace(detail::laboratory& lab, const detail::plan& sweep, const std::vector<detail::job>& jobs,
           const detail::machine& profile, detail::dispatch_options options,
           const std::function<void(detail::case_record)>& take);

/// Adds a prediction to each timed case that can be traced. An emulated case whose `n` was left
/// to its default gets one for the GPU's default, since small sizes say little.
void add_predictions(detail::results& all, const detail::plan& sweep,
                     const detail::machine& profile, const sweep_options& options);

}  // namespace cuvette::cli
