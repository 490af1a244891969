#pragma once

#include <vector>

#include "results/record.hpp"

namespace cuvette::detail::results {

/// A difference counts only if it is larger than this share, however certain it is.
inline constexpr double least_difference = 0.003;

/// With fewer samples, an interval is too rough for a verdict.
inline constexpr std::int64_t samples_for_a_verdict = 6;

/// How many standard deviations a normal value exceeds with probability `tail`.
double normal_quantile(double tail);

/// These take at least one sample.
double median(std::vector<double> samples);

/// The trimmed mean, with an interval that holds the true one with `confidence`. If the samples are
/// too few for a verdict, the bounds are their range.
interval typical_value(std::vector<double> samples, double confidence = 0.95);

/// The mean distance of the bounds from the middle.
inline double half_width(const interval& value) { return (value.high - value.low) / 2; }

/// By how much the net times of the same work can disagree between two timers.
double timer_bias_ns(const std::string& first, const std::string& second);

/// `gross` less `floor`, and never negative. It has the uncertainties of both, and `further_ns`.
interval subtract(const interval& gross, const interval& floor, double further_ns = 0);

/// How much faster `candidate` is than `baseline`, from times taken in pairs, so that drift
/// cancels. `bias`, a share, is an error that more samples would not reduce.
speedup paired_speedup(const std::vector<double>& baseline, const std::vector<double>& candidate,
                       double bias = 0);

/// The same from two separate 95 % intervals with positive medians. Setting the far ends of both
/// against each other gives over 99 %.
speedup unpaired_speedup(const interval& baseline, const interval& candidate);

}  // namespace cuvette::detail::results
