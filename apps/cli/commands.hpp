#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <functional>

#include "cli/sweep.hpp"

namespace cuvette::cli {

/// A subcommand: its options, and what to do once they are parsed. That returns the exit status.
struct subcommand {
  CLI::App* parser;
  std::function<int()> run;
};

subcommand add_list(CLI::App& app);
subcommand add_run(CLI::App& app);
subcommand add_check(CLI::App& app);
subcommand add_tune(CLI::App& app);
subcommand add_compare(CLI::App& app);

// Options that several subcommands share.
void add_build_options(CLI::App& parser, sweep_options& options);
void add_selection_options(CLI::App& parser, sweep_options& options);
void add_execution_options(CLI::App& parser, sweep_options& options);
void add_timing_options(CLI::App& parser, sweep_options& options);
void add_output_options(CLI::App& parser, output_paths& paths);

/// An option that takes one value each time that it is given. CLI11 would split "[1,2]" itself.
CLI::Option* add_repeatable(CLI::App& parser, const std::string& names,
                            std::function<void(const std::string&)> take, const std::string& help);

/// An option whose value is a percentage, with or without the sign; `share` gets a hundredth of it.
CLI::Option* add_percentage(CLI::App& parser, const std::string& name, double& share,
                            const std::string& help);

}  // namespace cuvette::cli
