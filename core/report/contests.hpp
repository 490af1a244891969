#pragma once

#include "report/experiments.hpp"
#include "report/margins.hpp"

namespace cuvette::detail::report {

/// The cases of one problem, which differ only in their variant and its configuration.
struct contest {
  results::axis_values problem;
  case_list entrants{};  ///< all of them, failed and skipped ones too
  case_list ranked{};  ///< those that compete: the winner first, and those that `tune` dropped last
  case_list leaders{};                             ///< of these, the first of each variant
  const results::case_record* baseline = nullptr;  ///< the baseline's leader
  std::size_t baseline_cases = 0;                  ///< among `ranked`
  double resolution = 0;                           ///< a lead of up to this share is none

  /// The best of another variant or, if there is none, the winner's next configuration. Null if
  /// the winner had no rival.
  const results::case_record* runner_up() const;

  /// The margin of one of its cases over another: the paired one, if the two were timed in turns.
  std::optional<margin> margin_of(const results::case_record& record,
                                  const results::case_record& other) const;

  /// Whether one of `ranked` is known to be slower than the winner.
  bool is_beaten(const results::case_record& record) const;

  /// "2.31× faster than cublas" or "cannot tell from cublas", of the winner.
  table_cell lead_over(const results::case_record& other, const std::string& name) const;
};

/// In the order of their first cases.
std::vector<contest> contests_of(const experiment_cases& experiment);

/// "tiled tile=32 blocksize=256".
std::string entrant_name(const experiment_cases& experiment, const results::case_record& record);

/// Its variant, and its configuration too if the variant is the winner's. It must exist.
std::string runner_up_name(const experiment_cases& experiment, const contest& rivals);

inline bool competes(const results::case_record& record) {
  return record.time_ns && !failed(record.state) && !record.timing_only.value_or(false);
}

inline bool was_dropped(const results::case_record& record) {
  return record.measured && record.measured->was_dropped();
}

}  // namespace cuvette::detail::report
