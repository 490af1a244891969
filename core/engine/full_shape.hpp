#pragma once

#include "engine/case_list.hpp"
#include "experiment/description.hpp"

namespace cuvette::detail::engine {

/// Fails those of a check's largest cases that could not be launched at the GPU's size. Results at
/// that size are not looked at, and whatever else goes wrong there is not held against a case.
void check_full_shape(const description& experiment, const results::axis_values& params,
                      std::uint64_t seed, case_list& cases);

}  // namespace cuvette::detail::engine
