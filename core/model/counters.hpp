#pragma once

#include "model/prediction.hpp"

namespace cuvette::detail::model {

/// Adds what a GPU's counters would show for a launch.
void add_counters(const machine& profile, const estimated_launch& launch,
                  results::counter_values& counters);

}  // namespace cuvette::detail::model
