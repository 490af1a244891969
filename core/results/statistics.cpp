#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace cuvette::detail::results {
namespace {

constexpr double verdict_confidence = 0.99;

// Stands in for a time of zero in a ratio, so that the ratio stays finite.
constexpr double shortest_ns = 1e-3;

/// The largest k for which P(fewer than k of n fair coins show heads) is at most `tail`.
std::size_t samples_in_tail(std::size_t count, double tail) {
  const auto n = static_cast<double>(count);
  double log_probability = -n * std::log(2.0);  // 2^-n itself underflows for large n
  double below = 0;
  for (std::size_t k = 0; k < count; ++k) {
    below += std::exp(log_probability);
    if (below > tail) return k;
    log_probability += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
  }
  return 0;
}

speedup judge(const interval& ratio, double threshold) {
  if (ratio.low > 1 && ratio.median > 1 + threshold) return {ratio, verdict::faster};
  if (ratio.high < 1 && ratio.median < 1 / (1 + threshold)) return {ratio, verdict::slower};
  return {ratio, verdict::cannot_tell};
}

}  // namespace

double median(std::vector<double> samples) { return median_interval(std::move(samples)).median; }

interval median_interval(std::vector<double> samples, double confidence) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const std::size_t rank = std::max<std::size_t>(samples_in_tail(count, (1 - confidence) / 2), 1);
  return {.median = (samples.at((count - 1) / 2) + samples[count / 2]) / 2,
          .low = samples[rank - 1],
          .high = samples[count - rank]};
}

bool enough_samples(std::size_t count, double confidence) {
  return samples_in_tail(count, (1 - confidence) / 2) > 0;
}

interval subtract(const interval& gross, const interval& floor) {
  const double net = gross.median - floor.median;
  const double down = std::hypot(gross.median - gross.low, floor.high - floor.median);
  const double up = std::hypot(gross.high - gross.median, floor.median - floor.low);
  return {std::max(net, 0.0), std::max(net - down, 0.0), std::max(net + up, 0.0)};
}

speedup paired_speedup(const std::vector<double>& baseline, const std::vector<double>& candidate,
                       double bias) {
  std::vector<double> ratios(std::min(baseline.size(), candidate.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    ratios[i] = std::max(baseline[i], shortest_ns) / std::max(candidate[i], shortest_ns);
  }
  interval ratio = median_interval(ratios, verdict_confidence);
  ratio.low /= 1 + bias;
  ratio.high *= 1 + bias;
  if (!enough_samples(ratios.size(), verdict_confidence)) return {ratio, verdict::cannot_tell};
  return judge(ratio, least_difference);
}

speedup unpaired_speedup(const interval& baseline, const interval& candidate, double threshold) {
  return judge({.median = baseline.median / candidate.median,
                .low = baseline.low / std::max(candidate.high, shortest_ns),
                .high = baseline.high / std::max(candidate.low, shortest_ns)},
               threshold);
}

}  // namespace cuvette::detail::results
