#include "cases/numbers.hpp"

#include <cuvette/error.hpp>

#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace cuvette::detail::cases {
namespace {

using wide = __int128_t;

class integer_reader {
 public:
  explicit integer_reader(std::string_view text) : whole_(text), rest_(text) {}

  std::int64_t read() {
    const bool negative = take("-");
    if (!negative) take("+");
    wide value = negative ? -term() : term();
    if (take("+")) {
      value += term();
    } else if (take("-")) {
      value -= term();
    }
    if (!rest_.empty()) refuse("is not a number");
    using limits = std::numeric_limits<std::int64_t>;
    if (value > limits::max() || value < limits::min()) refuse(too_large);
    return static_cast<std::int64_t>(value);
  }

 private:
  static constexpr const char* too_large = "is too large: the limit is 2^63-1";

  [[noreturn]] void refuse(const char* reason) const {
    throw usage_error(fmt::format("'{}' {}", whole_, reason));
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  wide times(wide a, wide b) const {
    constexpr wide limit = wide{1} << 120;
    if (b != 0 && a > limit / b) refuse(too_large);
    return a * b;
  }

  wide power(wide base, wide exponent) const {
    if (base <= 1 && exponent > 0) return base;
    wide value = 1;
    for (; exponent > 0; --exponent) value = times(value, base);
    return value;
  }

  /// Appends at least one digit to `value`, and returns how many.
  int append_digits(wide& value, int base) {
    int count = 0;
    for (int digit = 0; !rest_.empty(); ++count) {
      if (count > 0 && rest_.size() > 1 && (rest_[0] == '_' || rest_[0] == '\''))
        rest_.remove_prefix(1);
      const char* next = &rest_.front();
      if (std::from_chars(next, next + 1, digit, base).ec != std::errc{}) break;
      value = times(value, base) + digit;
      rest_.remove_prefix(1);
    }
    if (count == 0) refuse("is not a number");
    return count;
  }

  wide digits(int base = 10) {
    wide value = 0;
    append_digits(value, base);
    return value;
  }

  wide term() {
    if (take("0x") || take("0X")) return digits(16);
    wide value = digits();
    if (take("^") || take("**")) {
      if (take("-")) refuse("is not a whole number");
      return power(value, digits());
    }
    const int decimals = take(".") ? append_digits(value, 10) : 0;
    wide exponent = -decimals;
    if (take("e-") || take("E-")) {
      exponent -= digits();
    } else if (take("e+") || take("E+") || take("e") || take("E")) {
      exponent += digits();
    } else if (decimals == 3 && rest_.empty()) {
      refuse("is not a whole number; for thousands, leave out the point");
    }
    int step = 0;
    for (const std::string_view unit : {"K", "M", "G", "T"}) {
      ++step;
      if (!take(unit) && (step > 1 || !take("k"))) continue;
      value = times(value, power(take("i") ? 1024 : 1000, step));
      break;
    }
    for (; exponent < 0 && value != 0; ++exponent, value /= 10) {
      if (value % 10 != 0) refuse("is not a whole number");
    }
    return value == 0 ? 0 : times(value, power(10, exponent));
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

std::int64_t parse_integer(std::string_view text) { return integer_reader(text).read(); }

double parse_real(std::string_view text) {
  const std::string_view plain = text.starts_with('+') ? text.substr(1) : text;
  double value = 0;
  const auto [end, failure] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (end != plain.data() + plain.size() || plain.empty()) {
    const std::int64_t whole = parse_integer(text);
    value = static_cast<double>(whole);
    if (static_cast<wide>(value) != whole)
      throw usage_error(fmt::format("'{}' has too many digits", text));
  } else if (failure != std::errc{} || !std::isfinite(value)) {
    throw usage_error(fmt::format("'{}' is outside the range of finite numbers", text));
  }
  return value;
}

}  // namespace cuvette::detail::cases
