#pragma once

#include "report/table.hpp"
#include "results/record.hpp"

namespace cuvette::detail::report {

/// A failure, a warning or a piece of advice, with the cases that share it.
struct remark {
  const results::case_record* first;
  std::string text;
  tone shade;  ///< `bad` for a failure
  std::size_t others = 0;

  bool is_advice() const { return shade == tone::plain; }

  /// "copy/wide n=5 (and 3 more)".
  std::string subject() const;

  /// The subject and the text.
  std::string line() const;
};

/// One for each kind of failure of a variant, and for each kind of warning.
std::vector<remark> remarks(const results::run& all);

/// "kernels/scan.cu:41", or as much of that as is known.
std::string place_text(const results::finding& found);

}  // namespace cuvette::detail::report
