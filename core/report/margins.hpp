#pragma once

#include "report/table.hpp"
#include "results/record.hpp"

// Differences in speed, as people say them.
namespace cuvette::detail::report {

/// Predicted times have no noise, but a difference of up to this share means nothing.
inline constexpr double resolution_of_predictions = 0.02;

/// By how much the longer of two times exceeds the shorter: "4.7 %" for a ratio of 1.047 or 0.955,
/// and "2.10×" for 2.1 or 0.476.
std::string gap_text(double ratio, int digits = 3);

/// "31 % less", or "2.52× more".
std::string change_text(double ratio);

/// How a case stands against another of its problem.
struct margin {
  results::speedup gain;
  bool rough = false;  ///< one of the two has too few samples for its interval to be trusted

  /// As `gap_text`, with "about" and a digit less if it is rough.
  std::string gap() const;

  /// "1.57× faster", "4.7 % slower", "about 3.2× slower" or "cannot tell".
  table_cell cell() const;

  /// "1.57× faster than cublas" or "cannot tell from cublas".
  table_cell against(const std::string& other) const;
};

inline table_cell speedup_cell(const results::speedup& gain) { return margin{gain}.cell(); }

/// From their intervals. None unless both times may enter a ratio.
std::optional<margin> margin_over(const results::case_record& record,
                                  const results::case_record& other);

}  // namespace cuvette::detail::report
