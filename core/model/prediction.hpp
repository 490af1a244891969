#pragma once

#include "model/launch_costs.hpp"

namespace cuvette::detail::model {

struct estimated_launch {
  const results::launch_trace& trace;
  launch_conditions conditions;
  launch_costs costs;
};

/// For a case with its `trace`. Without code, the registers come from `launch`, if it has them.
std::vector<estimated_launch> estimate_all(const machine& profile,
                                           const results::case_record& traced, bool cold_cache);

/// The prediction for a case with these launches, but for its advice.
results::prediction_record sum_up(const machine& profile, const results::case_record& traced,
                                  const std::vector<estimated_launch>& launches);

/// The index of the one that the case's limiter and advice are of. There must be one.
std::size_t longest_of(const std::vector<estimated_launch>& launches);

results::prediction_record predict(const machine& profile, const results::case_record& traced,
                                   bool cold_cache);

}  // namespace cuvette::detail::model
