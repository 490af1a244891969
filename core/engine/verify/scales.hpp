#pragma once

#include <cuvette/detail/function_ref.hpp>

#include <bit>
#include <cstdint>
#include <vector>

#include "engine/verify/buffer_info.hpp"

namespace cuvette::detail::engine {

/// From a sample of the finite, nonzero reals of a buffer; zeros if there are none.
struct magnitudes {
  double typical = 0;  ///< the median
  double finest = 0;   ///< the same, unless many values are far smaller
};

magnitudes sample_magnitudes(const buffer_info& buffer, const void* data);

/// For each size of value in an array, the scale of the values that it belongs with.
///
/// A sum that cancels is small, yet has the rounding error of its large fellows. Such sums halve in
/// number with each halving of size. Small values that are more than that explains have a scale of
/// their own, as scores have beside a mask of -1e9.
class scale_table {
 public:
  struct entry {
    double scale = 0;
    bool stands_apart = false;  ///< they are many, and a wide gap parts them from the median
  };

  scale_table(std::size_t count, function_ref<double(std::size_t)> value_at);

  /// The value must be finite.
  const entry& operator[](double value) const {
    return value == 0 ? of_zero_ : entries_[binade_of(value)];
  }

  double median() const { return median_; }
  double largest() const { return largest_; }
  double finest() const { return finest_; }  ///< the scale of the smallest hundredth

  static std::size_t binade_of(double value) {
    return std::bit_cast<std::uint64_t>(value) >> 52 & 0x7FF;
  }

 private:
  std::vector<entry> entries_;
  entry of_zero_;
  double median_ = 0;
  double largest_ = 0;
  double finest_ = 0;
};

}  // namespace cuvette::detail::engine
