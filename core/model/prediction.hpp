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

results::prediction_record predict(const machine& profile, const results::case_record& traced,
                                   bool cold_cache);

}  // namespace cuvette::detail::model
