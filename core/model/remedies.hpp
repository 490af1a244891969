#pragma once

#include "model/prediction.hpp"

// Changes to a kernel, each as the trace that it would leave.
namespace cuvette::detail::model {

struct remedy {
  const char* kind;
  std::string text;
  results::launch_trace trace;
  launch_conditions conditions;

  /// Each statement's part in what it changes; empty if it is about the launch.
  std::vector<double> blame{};
};

using remedy_list = std::vector<remedy>;

void add_memory_remedies(const estimated_launch& launch, remedy_list& list);
void add_instruction_remedies(const estimated_launch& launch, remedy_list& list);
void add_launch_remedies(const machine& profile, const estimated_launch& launch, remedy_list& list);

/// One that has changed nothing yet.
inline remedy start_remedy(const char* kind, const estimated_launch& launch) {
  return {kind, "", launch.trace, launch.conditions,
          std::vector<double>(launch.trace.statements.size())};
}

inline void scale_runs(results::machine_instruction& in, double factor) {
  in.runs *= factor;
  in.longest_runs *= factor;
}

}  // namespace cuvette::detail::model
