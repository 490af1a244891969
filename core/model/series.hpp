#pragma once

#include "model/fit.hpp"
#include "results/record.hpp"

namespace cuvette::detail::model {

enum class work_unit : std::uint8_t { bytes, flops, elements };

struct error_summary {
  double median = 0;
  double worst = 0;
  std::size_t sizes = 0;
};

/// One variant against `n`, with its other axes fixed.
struct series_model {
  results::case_id name;  ///< without the axis `n`
  std::vector<double> sizes;
  std::vector<fit_point> points;  ///< for each size, smallest first
  std::size_t left_out = 0;       ///< cases that failed, or were too short to time
  work_unit unit = work_unit::elements;
  std::optional<size_fit> fit;  ///< unless the sizes are too few
  error_summary held_out;
  error_summary held_out_long;  ///< of the sizes that took `long_ns` or more

  static constexpr std::size_t fewest_sizes = 4;
  static constexpr double long_ns = 10'000;

  /// The work at any size, by the power law through the nearest measured ones.
  double work_at(double n) const;
  double time_at(double n) const { return fit.value_or(size_fit{}).time_ns(work_at(n)); }

  bool extrapolates(double n) const { return n < sizes.front() || n > sizes.back(); }
  bool is_poor() const;
};

/// In the order of their first cases. Cases without an axis `n` belong to none.
std::vector<series_model> fit_series(const results::run& all);

}  // namespace cuvette::detail::model
