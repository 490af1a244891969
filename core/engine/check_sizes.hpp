#pragma once

#include "experiment/description.hpp"

namespace cuvette::detail::engine {

/// The values of `n` that `check` tries, in rising order; none if there is no such axis.
std::vector<std::int64_t> check_sizes(const description& experiment);

/// Whether `feasible` leaves a variant none of those that is larger than this problem's.
bool is_largest_check(const description& experiment, results::axis_values params,
                      std::size_t variant);

}  // namespace cuvette::detail::engine
