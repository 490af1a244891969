#pragma once

#include <cmath>

#include "ptx/code/builder.hpp"

// The formats of reals, and the steps that several opcodes share. A narrow real is widened to a
// float, worked on, and rounded back.
namespace cuvette::detail::ptx {

enum class rounding : u8 { nearest, zero, down, up };

struct real_format {
  int exponent_bits, fraction_bits;
  bool has_infinity = true;
};

constexpr real_format format_of(type_kind kind) {
  return kind == type_kind::half     ? real_format{5, 10}
         : kind == type_kind::bfloat ? real_format{8, 7}
         : kind == type_kind::tf32   ? real_format{8, 10}
         : kind == type_kind::e4m3   ? real_format{4, 3, false}
                                     : real_format{5, 2};
}

/// Rounds once. With `finite`, what is too large becomes the largest finite value.
u32 narrow(double x, real_format format, rounding mode = rounding::nearest, bool finite = false);
float widen(u32 bits, real_format format);

/// The same for a half. It has no branches, so that it becomes vector code.
inline float from_half(u32 bits) {
  const u32 magnitude = (bits & 0x7FFF) << 13;
  const float normal = std::bit_cast<float>(magnitude + (112U << 23));
  const float small = static_cast<float>(static_cast<s32>(bits & 0x3FF)) * 0x1p-24F;
  const u32 whole = magnitude >= 0x7C00 << 13
                        ? magnitude | 0x7F80'0000
                        : std::bit_cast<u32>(magnitude < 0x400 << 13 ? small : normal);
  return std::bit_cast<float>(whole | (bits & 0x8000) << 16);
}

/// The one NaN that a GPU's single-precision arithmetic gives.
inline float canonical(float x) {
  return x == x ? x : std::bit_cast<float>(0x7FFF'FFFF);
}  // NOLINT(misc-redundant-expression)
inline double canonical(double x) { return x; }

template <class T>
T flushed(T x) {
  return std::fabs(x) < std::numeric_limits<T>::min() ? std::copysign(T{0}, x) : x;
}

/// A NaN gives way to a number, and -0 is less than +0.
template <bool Least, class T>
T extreme_of(T x, T y) {
  const auto a = to_word(x);
  const auto c = to_word(y);
  const T tie = from_word<T>(Least ? a | c : a & c);
  return canonical(x == y ? tie : std::isnan(x) || (Least ? y < x : y > x) ? y : x);
}

/// Takes `.rn`, `.rz`, `.rm` or `.rp`.
std::optional<rounding> take_rounding(builder& b);

/// Makes the latest instruction round that way.
void round_last(builder& b, rounding mode);

/// Turns subnormal values to zero, in a float, a double or either half of a narrow pair.
value flush(builder& b, value x);

/// Clamps a float or a double to [0, 1], and makes NaN 0.
value saturate(builder& b, value x);

/// As a float: a narrow real, or the part of a pair that `half` names.
value widened(builder& b, value x, int half);

/// From a float or a double.
value narrowed(builder& b, value x, type_kind to, rounding mode = rounding::nearest,
               bool finite = false);

/// Gives `make(0)` or, for a pair, that and `make(1)` side by side.
value for_halves(builder& b, type its, function_ref<value(int half)> make);

}  // namespace cuvette::detail::ptx
