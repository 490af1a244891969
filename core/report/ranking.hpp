#pragma once

#include "report/table.hpp"
#include "results/record.hpp"

namespace cuvette::detail::report {

/// The best configurations of each problem in a tuning run, the winner first. Cases compete if
/// they differ only in their variant and the `tuned` axes. Failed cases are never ranked.
table ranking_table(const results::run& all, const std::vector<std::string>& tuned);

}  // namespace cuvette::detail::report
