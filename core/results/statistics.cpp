#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/trimmed_mean.hpp"

namespace cuvette::detail::results {
namespace {

constexpr double verdict_confidence = 0.99;

// Stands in for a time of zero in a ratio, so that the ratio stays finite.
constexpr double shortest_ns = 1e-3;

/// From three degrees of freedom up. It is a little too large: by 8 % there, and 2 % at five.
double student_quantile(double tail, double freedom) {
  const double z = normal_quantile(tail);
  return std::sqrt(freedom * std::expm1(z * z / (freedom - 0.5)));
}

speedup judge(const interval& ratio) {
  if (ratio.low > 1 && ratio.median > 1 + least_difference) return {ratio, verdict::faster};
  if (ratio.high < 1 && ratio.median < 1 / (1 + least_difference)) return {ratio, verdict::slower};
  return {ratio, verdict::cannot_tell};
}

}  // namespace

double normal_quantile(double tail) {
  double low = 0;
  double high = 10;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) / 2 > tail ? low : high) = middle;
  }
  return high;
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples.at((samples.size() - 1) / 2) + samples[samples.size() / 2]) / 2;
}

// Yuen's interval: the samples that were left out count as the nearest that was not.
interval typical_value(std::vector<double> samples, double confidence) {
  const double middle = base::trimmed_mean(samples);
  std::ranges::sort(samples);
  if (std::ssize(samples) < samples_for_a_verdict) return {middle, samples.front(), samples.back()};
  const std::size_t cut = base::trimmed_count(samples.size());
  const auto kept = static_cast<double>(samples.size() - 2 * cut);
  const double least = samples[cut];
  const double most = samples[samples.size() - 1 - cut];
  for (double& each : samples) each = std::clamp(each, least, most);
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  double squares = 0;
  for (const double each : samples) squares += (each - mean) * (each - mean);
  // Times are skewed, which costs a symmetric interval some coverage, in proportion to 1 / count.
  const double for_skew = 1 + 3 / static_cast<double>(samples.size());
  const double half = for_skew * student_quantile((1 - confidence) / 2, kept - 1) *
                      std::sqrt(squares / (kept * (kept - 1)));
  return {middle, middle - half, middle + half};
}

double timer_bias_ns(const std::string& first, const std::string& second) {
  if (first == second) return 0;
  return first.starts_with("cupti") && second.starts_with("cupti") ? 150 : 1000;
}

interval subtract(const interval& gross, const interval& floor, double further_ns) {
  const double net = gross.median - floor.median;
  const double half = std::hypot(half_width(gross), half_width(floor), further_ns);
  return {std::max(net, 0.0), std::max(net - half, 0.0), std::max(net + half, 0.0)};
}

speedup paired_speedup(const std::vector<double>& baseline, const std::vector<double>& candidate,
                       double bias) {
  std::vector<double> logarithms(std::min(baseline.size(), candidate.size()));
  for (std::size_t i = 0; i < logarithms.size(); ++i) {
    logarithms[i] =
        std::log(std::max(baseline[i], shortest_ns) / std::max(candidate[i], shortest_ns));
  }
  const auto [middle, low, high] = typical_value(logarithms, verdict_confidence);
  const interval ratio{std::exp(middle), std::exp(low) / (1 + bias), std::exp(high) * (1 + bias)};
  if (std::ssize(logarithms) < samples_for_a_verdict) return {ratio, verdict::cannot_tell};
  return judge(ratio);
}

speedup unpaired_speedup(const interval& baseline, const interval& candidate) {
  return judge({.median = baseline.median / candidate.median,
                .low = baseline.low / std::max(candidate.high, shortest_ns),
                .high = baseline.high / std::max(candidate.low, shortest_ns)});
}

}  // namespace cuvette::detail::results
