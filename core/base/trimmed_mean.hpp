#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace cuvette::detail::base {

/// How many samples are left out at each end.
constexpr std::size_t trimmed_count(std::size_t samples) { return (samples + 2) / 5; }

/// The mean of the middle three fifths, of at least one sample. Like a median it ignores outliers,
/// but it does not hop between two values that are about equally common.
inline double trimmed_mean(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto cut = static_cast<std::ptrdiff_t>(trimmed_count(samples.size()));
  return std::accumulate(samples.begin() + cut, samples.end() - cut, 0.0) /
         static_cast<double>(std::ssize(samples) - 2 * cut);
}

}  // namespace cuvette::detail::base
