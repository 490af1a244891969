#pragma once

#include <cuvette/detail/description.hpp>

#include <cmath>
#include <optional>

#include "engine/verify/scales.hpp"

namespace cuvette::detail::engine {

struct tolerance_inputs {
  double operations = 0;  ///< that go into all outputs together
  magnitudes input{};     ///< the largest of any input
  std::optional<tolerance_choice> chosen{};
};

/// How far the reals of one member of a buffer may be from the reference. docs/verification.md
/// gives the reasons for the numbers.
class yardstick {
 public:
  /// `initial` is what the buffer held before the launch, and null for a poisoned one.
  yardstick(const buffer_info& buffer, const member_type& member, const void* expected,
            const void* initial, const tolerance_inputs& inputs);

  /// For a finite value of the reference.
  tolerance for_value(double expected) const;

  /// Whether the reference moved a value by more than its own rounding could.
  bool is_change(double expected, double initial) const;

  /// What is allowed besides, for a value that was updated: infinite if this sets no limit.
  double for_update(double expected, double initial) const;

  /// The largest error that a sum of the largest values could bring into a small one.
  double doubt_limit() const;

  double finest_scale() const { return values_.finest(); }

 private:
  double rounding_unit(double expected) const;

  scalar_type type_;
  tolerance_inputs inputs_;
  double outputs_;
  double depth_;  // operations for each output
  double relative_;
  scale_table values_;
  std::optional<scale_table> changes_;
};

}  // namespace cuvette::detail::engine
