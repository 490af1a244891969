#include "results/statistics.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::results;

namespace {

/// Skewed as times are, with a median of `typical`.
std::vector<double> noisy(std::uint64_t key, double typical, std::size_t count) {
  std::vector<double> samples(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double unit = static_cast<double>(base::random_bits(base::mix(key), i) >> 11) * 0x1p-53;
    samples[i] = typical * (1 - 0.004 * std::log(2 * (1 - unit)));
  }
  return samples;
}

}  // namespace

TEST_CASE("the interval holds the true typical value about 95 times in 100") {
  const double truth = typical_value(noisy(12345, 100, 200'000)).median;
  for (const std::size_t count : {6, 20, 200}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      const interval found = typical_value(noisy(trial, 100, count));
      held += found.low <= truth && found.high >= truth ? 1 : 0;
    }
    CHECK(held >= 940);
    CHECK(held <= 985);
  }
}

TEST_CASE("the typical value does not hop between two common ones, nor follow an outlier") {
  const auto mixed = [](int slow) {
    std::vector<double> samples(100, 2000);
    std::fill_n(samples.begin(), slow, 2160);
    samples.front() = 1e6;
    return typical_value(samples).median;
  };
  CHECK(mixed(50) == 2080);
  CHECK(mixed(52) - mixed(48) < 12);
}

TEST_CASE("a verdict needs confidence, and more than 0.3 %") {
  const auto verdicts = [](double factor, verdict wanted) {
    int count = 0;
    for (int trial = 0; trial < 200; ++trial) {
      count +=
          paired_speedup(noisy(trial, 100 * factor, 40), noisy(trial + 999, 100, 40)).outcome ==
                  wanted
              ? 1
              : 0;
    }
    return count;
  };
  CHECK(verdicts(1, verdict::cannot_tell) >= 196);
  CHECK(verdicts(1.01, verdict::faster) >= 196);
  CHECK(verdicts(0.99, verdict::slower) >= 196);
  CHECK(paired_speedup(std::vector(50, 100.2), std::vector(50, 100.0)).outcome ==
        verdict::cannot_tell);
  CHECK(paired_speedup(std::vector(3, 200.0), std::vector(3, 100.0)).outcome ==
        verdict::cannot_tell);
}

TEST_CASE("pairing cancels drift") {
  std::vector<double> baseline(30);
  std::vector<double> candidate(30);
  for (int i = 0; i < 30; ++i) {
    candidate[i] = 100 + 3 * i;
    baseline[i] = candidate[i] * 1.01;
  }
  CHECK(paired_speedup(baseline, candidate).outcome == verdict::faster);
  CHECK(unpaired_speedup(typical_value(baseline), typical_value(candidate)).outcome ==
        verdict::cannot_tell);
}

TEST_CASE("a time net of the floor is never negative") {
  const interval net = subtract({1990, 1950, 2030}, {2000, 1980, 2020});
  CHECK(net.median == 0);
  CHECK(net.low == 0);
  CHECK(net.high > 0);
}
