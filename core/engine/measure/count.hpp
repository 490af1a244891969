#pragma once

#include "engine/launcher.hpp"

// Hardware counters. A worker that has called either of these should time nothing afterwards.
namespace cuvette::detail::engine {

/// Checks the names, and tries whether the counters can be read.
cases::counter_support examine_counters(const std::vector<std::string>& names);

/// Reads `options.counted_metrics` for each open case. It verifies nothing.
void read_counters(const launcher& run, const cases::job_options& options);

}  // namespace cuvette::detail::engine
