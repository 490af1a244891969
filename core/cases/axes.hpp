#pragma once

#include "cases/catalog.hpp"

namespace cuvette::detail::cases {

inline constexpr std::size_t most_cases = 1'000'000;

/// One `-a` option, such as "n[pow2]=[12:28:2]". Its values depend on the axis's type.
class axis_option {
 public:
  /// Throws `usage_error` unless the text has the form NAME=VALUES.
  explicit axis_option(std::string text);

  const std::string& name() const { return name_; }

  /// In order and without repeats. Throws `usage_error` for any that `axis` cannot hold exactly.
  std::vector<results::axis_value> values_for(const axis_info& axis) const;

 private:
  std::vector<std::string> items(const axis_info& axis) const;

  std::string text_;
  std::string name_;
  std::string values_;
  bool exponents_ = false;
};

}  // namespace cuvette::detail::cases
