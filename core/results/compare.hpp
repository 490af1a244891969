#pragma once

#include "results/record.hpp"

namespace cuvette::detail::results {

enum class change : std::uint8_t {
  slower,
  newly_failing,
  faster,
  fixed,
  same,    ///< as far as the intervals and the threshold can tell
  rough,   ///< a time has too few samples for a verdict
  untimed  ///< in one run or both, with no change for the worse
};

/// These point into the results that were compared.
struct case_change {
  const case_record* before;
  const case_record* after;
  change kind;
  std::optional<interval> ratio;  ///< the new time over the old, at the confidence of the verdict
};

struct run_comparison {
  std::vector<case_change> common;
  std::vector<const case_record*> removed;
  std::vector<const case_record*> added;
  std::vector<std::string> warnings;

  std::size_t count(change kind) const;

  /// Something is slower, or fails that did not before.
  bool regressed() const;
};

struct compare_options {
  double threshold = 0.02;
  bool across_devices = false;
};

/// Throws `usage_error` for runs that cannot be compared.
void require_comparable(const run_context& before, const run_context& after,
                        const compare_options& options);

/// If nothing changed, the chance that any case is called slower is 1 %, however many there are.
run_comparison compare(const run& before, const run& after, const compare_options& options);

}  // namespace cuvette::detail::results
