#pragma once

#include "results/record.hpp"

namespace cuvette::detail::results {

/// Each case's speed-up over its baseline: the paired one that it recorded or, if the two were not
/// timed in turns, one from their intervals. Emulated and failed cases have none.
std::vector<std::optional<speedup>> speedups_over_baseline(const run& all);

}  // namespace cuvette::detail::results
