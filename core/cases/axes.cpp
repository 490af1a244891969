#include "cases/axes.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "cases/numbers.hpp"

namespace cuvette::detail::cases {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_thousands_group(std::string_view text) { return text.size() == 3 && all_digits(text); }

/// The values of FIRST, FIRST:LAST or FIRST:LAST:STRIDE, with both ends included.
template <class Number>
std::vector<Number> expand(const std::string& item, Number (*parse)(std::string_view)) {
  const std::vector<std::string> parts = base::split(item, ':');
  if (parts.size() > 3) throw usage_error("a range is [FIRST:LAST] or [FIRST:LAST:STRIDE]");
  const Number first = parse(base::trim(parts[0]));
  if (parts.size() == 1) return {first};
  const Number last = parse(base::trim(parts[1]));
  const Number stride = parts.size() == 3 ? parse(base::trim(parts[2])) : 1;
  if (stride <= 0) throw usage_error(fmt::format("the stride is {}, but must be positive", stride));
  if (last < first)
    throw usage_error(fmt::format("the range is empty: {} is below {}", last, first));

  // Wide enough for any difference of two values.
  using wide = std::conditional_t<std::is_integral_v<Number>, __int128_t, long double>;
  constexpr wide slack = std::is_integral_v<Number> ? 0 : static_cast<wide>(1e-9);
  const wide steps = (wide{last} - first) / stride + slack;
  if (steps >= static_cast<wide>(most_cases)) {
    throw usage_error("that is more than a million cases");
  }
  std::vector<Number> values;
  for (std::int64_t i = 0; i <= static_cast<std::int64_t>(steps); ++i) {
    auto value = static_cast<Number>(first + wide{stride} * i);
    if constexpr (!std::is_integral_v<Number>) {  // so that 0.1 + 2 * 0.1 is 0.3
      const int decimals = 12 - static_cast<int>(std::floor(std::log10(stride)));
      if (decimals > 0 && decimals < 60)
        value = parse_real(fmt::format("{:.{}f}", value, decimals)) + 0.0;
    }
    values.push_back(value);
  }
  return values;
}

std::int64_t checked_integer(const axis_info& axis, std::int64_t value, bool exponent) {
  if (exponent) {
    if (value < 0 || value > 62) throw usage_error(fmt::format("2^{} is out of range", value));
    value = std::int64_t{1} << value;
  }
  if (value < axis.least) {
    throw usage_error(
        fmt::format("{} is too small: {} is at least {}", value, axis.name, axis.least));
  }
  if (value > axis.most) {
    throw usage_error(
        fmt::format("{} is too large: {} is at most {}", value, axis.name, axis.most));
  }
  return value;
}

double checked_real(const axis_info& axis, double value, bool exponent) {
  const double result = exponent ? std::exp2(value) : value;
  const bool single = axis.kind == axis_kind::single;
  using narrow = std::numeric_limits<float>;
  const double size = std::fabs(result);
  if (!std::isfinite(result) ||
      (single && (size > narrow::max() || (size != 0 && size < narrow::denorm_min())))) {
    throw usage_error(
        fmt::format("{} is outside the range of a {}", value, single ? "float" : "double"));
  }
  return result;
}

}  // namespace

axis_option::axis_option(std::string text) : text_(std::move(text)) {
  const std::size_t equals = text_.find('=');
  if (equals == std::string::npos || base::trim(text_.substr(0, equals)).empty()) {
    throw usage_error(fmt::format("-a '{}': write NAME=VALUES, as in n=2^20", text_));
  }
  name_ = base::trim(std::string_view(text_).substr(0, equals));
  values_ = base::trim(std::string_view(text_).substr(equals + 1));
  if (const std::size_t flag = name_.find('['); flag != std::string::npos) {
    if (name_.substr(flag) != "[pow2]") {
      throw usage_error(fmt::format("-a '{}': the only flag after a name is [pow2]", text_));
    }
    exponents_ = true;
    name_ = std::string(base::trim(std::string_view(name_).substr(0, flag)));
  }
}

std::vector<std::string> axis_option::items(const axis_info& axis) const {
  const bool bracketed = values_.starts_with('[');
  if (bracketed != values_.ends_with(']')) throw usage_error("a bracket is missing");
  std::vector<std::string> parts =
      base::split(bracketed ? values_.substr(1, values_.size() - 2) : values_, ',');
  if (axis.kind != axis_kind::name && parts.size() > 1) {
    const auto rest = parts.begin() + 1;
    const bool leading_zero = std::any_of(rest, parts.end(), [](const std::string& part) {
      return part.size() > 1 && part.front() == '0' && all_digits(part);
    });
    // An axis with small values, such as a block size, has no use for thousands.
    const bool grouped = !bracketed && (axis.kind != axis_kind::integer || axis.most > 1 << 20) &&
                         parts[0].size() <= 3 && all_digits(parts[0]) && parts[0] != "0" &&
                         std::all_of(rest, parts.end(), is_thousands_group);
    if (leading_zero || grouped) {
      throw usage_error(fmt::format("it is ambiguous: write {} for one number, or [{}] for a list",
                                    base::join(parts, ""),
                                    leading_zero ? "1,2,3" : base::join(parts, ",")));
    }
  }
  for (std::string& part : parts) {
    part = std::string(base::trim(part));
    if (part.empty()) throw usage_error("a value is missing");
  }
  return parts;
}

std::vector<results::axis_value> axis_option::values_for(const axis_info& axis) const try {
  std::vector<results::axis_value> values;
  std::set<results::axis_value> seen;
  const auto add = [&](const results::axis_value& value) {
    if (seen.insert(value).second) values.push_back(value);
    if (values.size() > most_cases) throw usage_error("that is more than a million cases");
  };
  for (const std::string& item : items(axis)) {
    if (axis.kind == axis_kind::name) {
      if (exponents_ || std::ranges::find(axis.choices, item) == axis.choices.end()) {
        throw usage_error(fmt::format("'{}' is none of {}{}", item, base::join(axis.choices, ", "),
                                      base::suggestion(item, axis.choices)));
      }
      add(item);
    } else if (axis.kind == axis_kind::integer) {
      for (const auto value : expand(item, parse_integer))
        add(checked_integer(axis, value, exponents_));
    } else {
      for (const double value : expand(item, parse_real))
        add(checked_real(axis, value, exponents_));
    }
  }
  return values;
} catch (const usage_error& cause) {
  throw usage_error(fmt::format("-a '{}': {}", text_, cause.what()));
}

}  // namespace cuvette::detail::cases
