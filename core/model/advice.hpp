#pragma once

#include "model/explanation.hpp"
#include "model/prediction.hpp"

namespace cuvette::detail::model {

/// The three changes at most from which the model expects most.
std::vector<suggestion> suggest(const machine& profile, const estimated_launch& launch);

/// The limiter and what to do about it, in one line: as a rule, the best of those.
std::string advise(limiter largest, const std::vector<suggestion>& found);

}  // namespace cuvette::detail::model
