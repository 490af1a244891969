#include "model/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cuvette::detail::model {
namespace {

using triple = std::array<double, 3>;

// Errors count relative to the time plus this, since a short time is known only to a fraction of
// a microsecond.
constexpr double timer_blur_ns = 2000;

/// What the three costs are multiplied by.
triple factors(const size_fit& fit, double work) {
  if (fit.form == size_fit::shape::line) return {1, 0, work};
  const double small = fit.form == size_fit::shape::kink
                           ? std::min(work, fit.change_at)
                           : work * std::clamp(std::log2(2 * fit.change_at / work), 0.0, 1.0);
  return {1, small, work - small};
}

/// Gaussian elimination on the unknowns in `free`, a bit each; the others stay 0.
triple solve(std::array<triple, 3> matrix, triple right, unsigned free) {
  for (int i = 0; i < 3; ++i) {
    if ((free >> i & 1) != 0 && matrix[i][i] > 0) continue;
    for (int j = 0; j < 3; ++j) matrix[i][j] = matrix[j][i] = i == j ? 1 : 0;
    right[i] = 0;
  }
  for (int i = 0; i < 3; ++i) {
    for (int row = 0; row < 3; ++row) {
      if (row == i) continue;
      const double factor = matrix[row][i] / matrix[i][i];
      for (int j = 0; j < 3; ++j) matrix[row][j] -= factor * matrix[i][j];
      right[row] -= factor * right[i];
    }
  }
  return {right[0] / matrix[0][0], right[1] / matrix[1][1], right[2] / matrix[2][2]};
}

struct scored_fit {
  size_fit fit;
  double error = INFINITY;
};

scored_fit fit_costs(const std::vector<fit_point>& points, size_fit fit) {
  std::array<triple, 3> matrix{};
  triple right{};
  for (const fit_point& point : points) {
    const triple x = factors(fit, point.work);
    const double weight = std::pow(point.time_ns + timer_blur_ns, -2);
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) matrix[i][j] += weight * x[i] * x[j];
      right[i] += weight * x[i] * point.time_ns;
    }
  }
  scored_fit best{fit};
  for (unsigned free = 1; free < 8; ++free) {
    const triple costs = solve(matrix, right, free);
    if (!std::ranges::all_of(costs, [](double cost) { return cost >= 0; })) continue;
    fit = {fit.form, costs[0], costs[1], costs[2], fit.change_at};
    double error = 0;
    for (const fit_point& point : points) {
      error +=
          std::pow((fit.time_ns(point.work) - point.time_ns) / (point.time_ns + timer_blur_ns), 2);
    }
    if (error < best.error) best = {fit, error};
  }
  return best;
}

}  // namespace

double size_fit::time_ns(double work) const {
  const triple x = factors(*this, work);
  return fixed_ns + small_ns * x[1] + large_ns * x[2];
}

size_fit fit_sizes(const std::vector<fit_point>& points) {
  scored_fit best = fit_costs(points, {});
  constexpr std::size_t fewest_for_a_change = 6;
  constexpr double negligible = 1e-6;  // a tenth of a percent at each point
  if (points.size() < fewest_for_a_change ||
      best.error < negligible * static_cast<double>(points.size())) {
    return best.fit;
  }
  // The Bayesian information criterion for two more terms, made three times as strict because the
  // size of the change is searched for.
  const auto count = static_cast<double>(points.size());
  best.error /= std::pow(count, 6 / count);
  std::vector<double> works;
  works.reserve(points.size());
  for (const fit_point& point : points) works.push_back(point.work);
  std::ranges::sort(works);
  // Each regime keeps at least two points.
  double lowest = std::max(works[1], 1.0);
  const double highest = works[works.size() - 2];
  // Sizes too small to fill the GPU all take the same time. That bend is not the cache's.
  for (const fit_point& point : points) {
    if (point.time_ns < 2 * timer_blur_ns) lowest = std::max(lowest, point.work);
  }
  if (lowest > highest) return best.fit;
  constexpr int steps = 96;
  for (int i = 0; i < steps; ++i) {
    const double at = lowest * std::pow(highest / lowest, static_cast<double>(i) / steps);
    for (const auto form : {size_fit::shape::kink, size_fit::shape::step}) {
      const scored_fit other = fit_costs(points, {.form = form, .change_at = at});
      if (other.error < best.error && other.fit.large_ns > 0) best = other;
    }
  }
  return best.fit;
}

std::vector<double> held_out_errors(const std::vector<fit_point>& points) {
  const std::size_t folds = std::min<std::size_t>(points.size(), points.size() <= 32 ? 32 : 5);
  std::vector<double> errors(points.size());
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<fit_point> seen;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i % folds != fold) seen.push_back(points[i]);
    }
    const size_fit fit = fit_sizes(seen);
    for (std::size_t i = fold; i < points.size(); i += folds) {
      errors[i] = std::fabs(fit.time_ns(points[i].work) / points[i].time_ns - 1);
    }
  }
  return errors;
}

}  // namespace cuvette::detail::model
