#pragma once

#include "model/explained_run.hpp"

namespace cuvette::detail::report {

/// A case's launches of one kernel, with their counts and times added up. Geometry, occupancy and
/// limiter are those of the longest, and a suggestion's speed-up is that of the whole case.
struct explained_kernel : model::explained_launch {
  std::size_t launches = 0;
  double all_blocks = 0;
};

struct explained_case {
  const results::case_record* record;
  const results::prediction_record* predicted;
  std::vector<explained_kernel> kernels{};         ///< in the order of their first launches
  const results::case_record* measured = nullptr;  ///< if a GPU has timed it

  /// The kernel that takes the most time.
  const explained_kernel& main_kernel() const;
};

std::vector<explained_kernel> fold_launches(const std::vector<model::explained_launch>& launches,
                                            double case_ns);

/// Those with a prediction and a launch, in their order. They point into `all`.
std::vector<explained_case> explained_cases(const model::explained_run& all);

void add_figures(model::line_figures& sum, const model::line_figures& more);

}  // namespace cuvette::detail::report
