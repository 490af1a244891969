#pragma once

#include "model/prediction.hpp"

namespace cuvette::detail::model {

const char* name_of(limiter which);

/// What limits a launch, the evidence for it, and what to try.
std::string advise(const machine& profile, const results::launch_trace& launch,
                   const launch_costs& costs);

}  // namespace cuvette::detail::model
