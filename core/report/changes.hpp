#pragma once

#include "results/compare.hpp"

namespace cuvette::detail::report {

/// The changes, worst first, then the cases that only one run has, then a summary.
std::string to_text(const results::run_comparison& comparison, bool coloured);
std::string to_markdown(const results::run_comparison& comparison);

}  // namespace cuvette::detail::report
