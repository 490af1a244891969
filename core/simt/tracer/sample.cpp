#include "simt/tracer/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cuvette::detail::simt {

// Steps of the golden section of a length fill it most evenly. Rows get that, and columns another
// irrational share, so that the two do not fall in with each other.
grid_sample::grid_sample(extent grid) : count_(grid.count()) {
  const std::int64_t rows = count_ / grid.x;
  const auto part = [](std::int64_t length, double share) {
    return std::llround(static_cast<double>(length) * share);
  };
  step_ = part(rows, std::numbers::phi - 1) * grid.x + part(grid.x, std::numbers::sqrt2 - 1);
  while (std::gcd(step_, count_) != 1) ++step_;  // so that no block comes twice
  at_ = rows / 2 * grid.x + grid.x / 2;
}

std::optional<std::int64_t> grid_sample::next(double effort) {
  // Blocks that differ are worth more effort, and only a second one tells whether they do.
  const bool differ = work_.size() < 2 || deviation() > 0.02;
  if (taken_ >= std::min<std::int64_t>(count_, differ ? 256 : 32) || effort > (differ ? 4e6 : 5e5))
    return std::nullopt;
  if (taken_++ > 0) at_ = (at_ + step_) % count_;
  return at_;
}

double grid_sample::mean() const {
  return std::max(std::reduce(work_.begin(), work_.end()) / blocks(), 1e-9);
}

double grid_sample::most_work() const { return std::max(std::ranges::max(work_) / mean(), 1.0); }

double grid_sample::deviation() const {
  const double middle = mean();
  double squares = 0;
  for (const double work : work_) squares += (work - middle) * (work - middle);
  return std::sqrt(squares / blocks()) / middle;
}

}  // namespace cuvette::detail::simt
