#pragma once

#include "results/record.hpp"

namespace cuvette::detail::results {

/// Why the cases of two runs do not belong in one file: "the build differs (…)". Empty if they do.
/// Another card of the same model is no difference.
std::string first_difference(const run_context& a, const run_context& b);

struct named_results {
  std::string name;
  run content;
};

struct merged_results {
  run content;
  std::vector<std::string> gaps;   ///< missing shards and unfinished runs
  std::vector<std::string> notes;  ///< what was mixed or dropped
};

/// Throws `usage_error` for runs that differ, unless `force` allows that. CPU and GPU never mix.
merged_results merge(std::vector<named_results> parts, bool force);

}  // namespace cuvette::detail::results
