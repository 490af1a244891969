#pragma once

#include <cmath>
#include <initializer_list>

namespace cuvette::detail::model {

// Times overlap only in part, and add as a power. These two serve all kernels and machines.
inline constexpr double loose_overlap = 3;  ///< where a warp does one and then the other
inline constexpr double close_overlap = 6;  ///< where they go on side by side

inline double overlapped(std::initializer_list<double> times, double exponent = loose_overlap) {
  double sum = 0;
  for (const double time : times) sum += std::pow(time, exponent);
  return std::pow(sum, 1 / exponent);
}

/// What must overlap loosely with `part` to give `whole`.
inline double apart_from(double whole, double part) {
  const double rest = std::pow(whole, loose_overlap) - std::pow(part, loose_overlap);
  return rest > 0 ? std::pow(rest, 1 / loose_overlap) : 0;
}

}  // namespace cuvette::detail::model
