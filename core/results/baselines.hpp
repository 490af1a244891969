#pragma once

#include "results/record.hpp"

namespace cuvette::detail {

/// Each case's speed-up over its baseline: the paired one that it recorded or, if the two were not
/// timed in turns, one from their intervals. Emulated and failed cases have none.
std::vector<std::optional<speedup>> speedups_over_baseline(const results& all);

}  // namespace cuvette::detail
