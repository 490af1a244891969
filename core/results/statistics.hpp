#pragma once

#include <vector>

#include "results/record.hpp"

namespace cuvette::detail::results {

/// A difference counts only if it is larger than this share, however certain it is.
inline constexpr double least_difference = 0.003;

/// These take at least one sample.
double median(std::vector<double> samples);

/// The median, between two order statistics that hold it with at least `confidence`, whatever the
/// distribution. If the samples are too few for that, the bounds are their range.
interval median_interval(std::vector<double> samples, double confidence = 0.95);

/// Whether `median_interval` can reach `confidence` with this many samples.
bool enough_samples(std::size_t count, double confidence);

/// `gross` less `floor`, with both uncertainties, and never negative.
interval subtract(const interval& gross, const interval& floor);

/// How much faster `candidate` is than `baseline`, from times taken in pairs, so that drift
/// cancels. `bias`, a share, is an error that more samples would not reduce.
speedup paired_speedup(const std::vector<double>& baseline, const std::vector<double>& candidate,
                       double bias = 0);

/// The same from two separate 95 % intervals with positive medians. Setting the far ends of both
/// against each other gives over 99 %.
speedup unpaired_speedup(const interval& baseline, const interval& candidate,
                         double threshold = least_difference);

}  // namespace cuvette::detail::results
