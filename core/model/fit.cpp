#include "model/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

namespace cuvette::detail::model {
namespace {

using triple = std::array<double, 3>;

// Errors count relative to the time plus this, since a short time is known only to a fraction of
// a microsecond.
constexpr double timer_blur_ns = 2000;

/// What the three costs are multiplied by.
triple factors(const size_fit& fit, double work) {
  if (fit.form == size_fit::shape::line) return {1, 0, work};
  if (work <= fit.change_at) return {1, work, 0};
  if (fit.form == size_fit::shape::kink) return {1, fit.change_at, work - fit.change_at};
  const double small = work < 2 * fit.change_at ? work * std::log2(2 * fit.change_at / work) : 0;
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

/// The weighted sums over some points that give the least squares of one shape.
struct moments {
  std::array<triple, 3> matrix{};
  triple right{};
  double squares = 0;

  void add(const triple& x, double time_ns) {
    const double weight = 1 / ((time_ns + timer_blur_ns) * (time_ns + timer_blur_ns));
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) matrix[i][j] += weight * x[i] * x[j];
      right[i] += weight * x[i] * time_ns;
    }
    squares += weight * time_ns * time_ns;
  }

  friend moments operator+(moments a, const moments& b) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) a.matrix[i][j] += b.matrix[i][j];
      a.right[i] += b.right[i];
    }
    a.squares += b.squares;
    return a;
  }

  double error(const triple& costs) const {
    double sum = squares;
    for (int i = 0; i < 3; ++i) {
      sum -= 2 * costs[i] * right[i];
      for (int j = 0; j < 3; ++j) sum += costs[i] * matrix[i][j] * costs[j];
    }
    return sum;
  }
};

/// Point i is in fold i % folds. Entry k of the result lacks fold k, and the last lacks none.
std::vector<moments> moments_by_fold(const std::vector<fit_point>& points, std::size_t folds,
                                     const size_fit& shape) {
  std::vector<moments> own(std::max<std::size_t>(folds, 1));
  for (std::size_t i = 0; i < points.size(); ++i)
    own[i % own.size()].add(factors(shape, points[i].work), points[i].time_ns);
  // Sums from both ends, since taking a fold off the total could cancel.
  std::vector<moments> rest(folds + 1);
  for (std::size_t k = 1; k < folds; ++k) rest[k] = rest[k - 1] + own[k - 1];
  for (std::size_t k = own.size(); k-- > 0;) {
    if (k < folds) rest[k] = rest[k] + rest.back();
    rest.back() = rest.back() + own[k];
  }
  return rest;
}

struct scored_fit {
  size_fit fit;
  double error = INFINITY;
};

/// With no cost below zero. It gives up if that cannot have less error than `to_beat`.
scored_fit fit_costs(const moments& sums, const size_fit& shape, double to_beat) {
  constexpr unsigned all_free = 7;
  scored_fit best{shape};
  for (unsigned free = all_free; free > 0; --free) {
    const triple costs = solve(sums.matrix, sums.right, free);
    const double error = sums.error(costs);
    if (std::ranges::all_of(costs, [](double cost) { return cost >= 0; }) && error < best.error)
      best = {{shape.form, costs[0], costs[1], costs[2], shape.change_at}, error};
    if (free == all_free && (best.error < INFINITY || error >= to_beat)) break;
  }
  return best;
}

using work_range = std::pair<double, double>;

/// Where the cost of work may change, if anywhere.
std::optional<work_range> range_of_change(const std::vector<fit_point>& points) {
  constexpr std::size_t fewest_for_a_change = 6;
  if (points.size() < fewest_for_a_change) return std::nullopt;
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
  if (lowest > highest) return std::nullopt;
  return work_range{lowest, highest};
}

/// A fit without each fold, and then one to all points. They are found together, since most of
/// them search the same range.
std::vector<scored_fit> fit_by_fold(const std::vector<fit_point>& points, std::size_t folds) {
  std::vector<scored_fit> best;
  std::map<work_range, std::vector<std::size_t>> searches;
  for (const moments& sums : moments_by_fold(points, folds, {})) {
    const std::size_t fold = best.size();
    scored_fit& line = best.emplace_back(fit_costs(sums, {}, INFINITY));
    std::vector<fit_point> seen;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (fold == folds || i % folds != fold) seen.push_back(points[i]);
    }
    const auto count = static_cast<double>(seen.size());
    constexpr double negligible = 1e-6;  // a tenth of a percent at each point
    if (line.error < negligible * count) continue;
    // The Bayesian information criterion for two more terms, made three times as strict because the
    // size of the change is searched for.
    line.error /= std::pow(count, 6 / count);
    if (const auto range = range_of_change(seen)) searches[*range].push_back(fold);
  }
  constexpr int steps = 96;
  for (const auto& [range, chosen] : searches) {
    for (int i = 0; i < steps; ++i) {
      const double at = range.first * std::pow(range.second / range.first, 1.0 * i / steps);
      for (const auto form : {size_fit::shape::kink, size_fit::shape::step}) {
        const size_fit shape{.form = form, .change_at = at};
        const std::vector<moments> sums = moments_by_fold(points, folds, shape);
        for (const std::size_t fold : chosen) {
          const scored_fit other = fit_costs(sums[fold], shape, best[fold].error);
          if (other.error < best[fold].error && other.fit.large_ns > 0) best[fold] = other;
        }
      }
    }
  }
  return best;
}

}  // namespace

double size_fit::time_ns(double work) const {
  const triple x = factors(*this, work);
  return fixed_ns + small_ns * x[1] + large_ns * x[2];
}

size_fit fit_sizes(const std::vector<fit_point>& points) {
  return fit_by_fold(points, 0).back().fit;
}

std::vector<double> held_out_errors(const std::vector<fit_point>& points) {
  const std::size_t folds = points.size() <= 32 ? points.size() : 5;
  const std::vector<scored_fit> fits = fit_by_fold(points, folds);
  std::vector<double> errors(points.size());
  for (std::size_t i = 0; i < points.size(); ++i)
    errors[i] = std::fabs(fits[i % folds].fit.time_ns(points[i].work) / points[i].time_ns - 1);
  return errors;
}

}  // namespace cuvette::detail::model
