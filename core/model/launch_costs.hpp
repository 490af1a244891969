#pragma once

#include "model/multiprocessor.hpp"

// The time of a launch, from its trace and a machine profile. docs/model.md derives the terms.
namespace cuvette::detail::model {

/// In nanoseconds.
struct launch_costs {
  double time_ns = 0;
  by_limiter<double> terms{};               ///< what it would take if only this limited it
  by_limiter<double> shares{};              ///< of `time_ns`
  by_limiter<std::vector<double>> parts{};  ///< each statement's in a term, in any unit
  residency resident{};
  memory_flow memory{};

  /// Among DRAM, L2 and the units of a multiprocessor.
  limiter busiest() const;

  /// That one, unless it is often idle while the launch waits.
  limiter largest() const;

  /// Each statement's share of the time.
  std::vector<double> by_statement() const;
};

launch_costs estimate(const machine& profile, const results::launch_trace& launch,
                      const launch_conditions& conditions);

}  // namespace cuvette::detail::model
