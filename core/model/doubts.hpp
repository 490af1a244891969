#pragma once

#include "model/prediction.hpp"

namespace cuvette::detail::model {

/// What a launch does that the model does not cover, as far as it may matter for its time.
std::vector<std::string> doubts_of(const machine& profile, const estimated_launch& launch);

}  // namespace cuvette::detail::model
