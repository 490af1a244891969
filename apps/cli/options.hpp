#pragma once

#include "cli/commands.hpp"
#include "cli/sweep.hpp"

// Options that several subcommands share.
namespace cuvette::detail::cli {

option_list selection_options(sweep_options& options);
option_list build_options(sweep_options& options);
option_list execution_options(sweep_options& options);
option_list timing_options(sweep_options& options);
option_list comparison_options(results::compare_options& options);
option_list output_options(output_paths& paths);
option backend_option(sweep_options& options,
                      const char* help = "auto takes the GPU if there is one, else the CPU");
option machine_option(sweep_options& options, const std::string& help);
option cache_option(sweep_options& options);
option jobs_option(sweep_options& options, const std::string& help);
option strict_option(bool& strict);

/// Puts the options under a heading of the help.
option_list grouped(const char* group, option_list options);

/// Its value is a percentage, with or without the sign; `share` gets a hundredth of it.
option percentage_option(const std::string& name, double& share, const std::string& help);

/// The place of `value` among `choices`. Throws `usage_error` if it has none.
std::size_t choice(const std::string& value, const std::vector<std::string>& choices);

}  // namespace cuvette::detail::cli
