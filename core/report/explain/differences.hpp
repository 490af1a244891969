#pragma once

#include "report/explain/kernels.hpp"

// What sets two cases of one problem apart, and which of that accounts for their times.
namespace cuvette::detail::report {

/// Counts are summed over a case's kernels; registers and occupancy are those of the main one.
enum class figure : std::uint8_t {
  launches,
  blocks,
  instructions,
  requests,
  sectors,
  wavefronts,
  dram_bytes,
  l2_bytes,
  local_bytes,
  registers,
  occupancy
};

struct figure_change {
  figure which;
  double before = 0;
  double after = 0;

  const char* key() const;   ///< "dram_bytes"
  const char* name() const;  ///< "DRAM bytes"

  /// By more than sampling and rounding explain.
  bool is_notable() const;
  bool is_better() const { return which == figure::occupancy ? after > before : after < before; }
};

/// A term of the model that moved the way the time did.
struct cause {
  std::string term;
  double before_ns = 0;  ///< if nothing else limited the case
  double after_ns = 0;
  double portion = 0;                   ///< of the difference in time
  std::vector<figure_change> behind{};  ///< figures that feed the term, and moved with it
};

struct difference {
  const explained_case* before;
  const explained_case* after;
  std::vector<figure_change> figures{};  ///< one for each `figure`, in their order
  std::vector<cause> causes{};           ///< the largest first; none if the times are alike

  std::string problem{};  ///< "transpose n=2^26"
  std::string before_name{}, after_name{};
  bool is_only_pair = false;  ///< its problem has no other case

  double speedup() const { return before->predicted->time_ns / after->predicted->time_ns; }
  bool times_differ() const;
};

difference difference_between(const explained_case& before, const explained_case& after);

/// Each case against the baseline of its problem, or against the first case if that has none.
std::vector<difference> differences_in(const results::run& predicted,
                                       const std::vector<explained_case>& cases);

}  // namespace cuvette::detail::report
