#pragma once

#include "results/record.hpp"

namespace cuvette::detail::results {

/// The warnings that only a whole run shows. Those of one case are in its record.
std::vector<std::string> doubts(const run& all);

/// Whether there is a warning of either kind, which `--strict` takes for a failure.
bool has_warnings(const run& all);

}  // namespace cuvette::detail::results
