#pragma once

#include <cuvette/geometry.hpp>

#include <optional>
#include <vector>

namespace cuvette::detail::simt {

/// Chooses the blocks or clusters that stand for a grid. However early it stops, they lie evenly
/// over both its rows and its columns.
class grid_sample {
 public:
  explicit grid_sample(extent grid);

  /// None once enough have been seen. `effort` is what those have cost, in warp instructions.
  std::optional<std::int64_t> next(double effort);

  /// For each block that has ended, in any unit.
  void add_work(double work) { work_.push_back(work); }

  double blocks() const { return static_cast<double>(work_.size()); }

  // Both over the mean.
  double most_work() const;
  double deviation() const;

 private:
  double mean() const;

  std::int64_t count_, step_, at_;
  std::int64_t taken_ = 0;
  std::vector<double> work_;
};

}  // namespace cuvette::detail::simt
