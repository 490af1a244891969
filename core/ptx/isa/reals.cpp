#include "ptx/isa/reals.hpp"

#include <algorithm>
#include <cfenv>

namespace cuvette::detail::ptx {
namespace {

/// The compiler cannot move the arithmetic out of a call that it does not see into.
void run_rounded(context& c, const instruction& in) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[in.mode]);
  in.inner(c, in);
  std::fesetround(FE_TONEAREST);
}

// The usual conversions have no branches, so that they become vector code.

u32 to_half(float x) {
  const u32 magnitude = std::bit_cast<u32>(x) & 0x7FFF'FFFF;
  // Next to 0.5, a float's last place is that of a subnormal half.
  const u32 small = std::bit_cast<u32>(std::fabs(x) + 0.5F) - std::bit_cast<u32>(0.5F);
  const u32 normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const u32 rounded = magnitude < 113U << 23 ? small : std::min(normal, 0x7C00U);
  return magnitude > 0x7F80'0000 ? 0x7FFF : rounded | (std::bit_cast<u32>(x) >> 16 & 0x8000);
}

u32 to_bfloat(float x) {
  const u32 bits = std::bit_cast<u32>(x);
  return (bits & 0x7FFF'FFFF) > 0x7F80'0000 ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

}  // namespace

u32 narrow(double x, real_format format, rounding mode, bool finite) {
  const auto [exponent_bits, fraction_bits, has_infinity] = format;
  const u32 nan = (1U << (exponent_bits + fraction_bits)) - 1;
  if (std::isnan(x)) return nan;
  const bool negative = std::signbit(x);
  const u32 sign = negative ? nan + 1 : 0;
  const u32 infinity = has_infinity ? nan >> fraction_bits << fraction_bits : nan;
  if (std::isinf(x)) return sign | (finite ? infinity - 1 : infinity);

  const u64 bits = std::bit_cast<u64>(std::fabs(x));
  const int exponent = static_cast<int>(bits >> 52) - 1023 + (1 << (exponent_bits - 1)) - 1;
  const u64 significand = (bits & ((u64{1} << 52) - 1)) | (bits >> 52 != 0 ? u64{1} << 52 : 0);
  const int shift = std::min(52 - fraction_bits + std::max(1 - exponent, 0), 63);
  const u64 kept = significand >> shift;
  const u64 lost = significand - (kept << shift);
  const u64 tie = u64{1} << (shift - 1);
  const bool outwards = mode == (negative ? rounding::down : rounding::up);
  const bool up = mode == rounding::nearest ? lost > tie || (lost == tie && kept % 2 == 1)
                                            : outwards && lost != 0;
  const u64 rounded =
      (static_cast<u64>(std::max(exponent - 1, 0)) << fraction_bits) + kept + (up ? 1 : 0);
  const bool overflows = !finite && (outwards || mode == rounding::nearest);
  return sign | static_cast<u32>(std::min<u64>(rounded, overflows ? infinity : infinity - 1));
}

float widen(u32 bits, real_format format) {
  const auto [exponent_bits, fraction_bits, has_infinity] = format;
  const u32 all = (1U << (exponent_bits + fraction_bits)) - 1;
  const int exponent = static_cast<int>((bits & all) >> fraction_bits);
  const u32 fraction = bits & ((1U << fraction_bits) - 1);
  float magnitude =
      std::ldexp(static_cast<float>(fraction | (exponent != 0 ? 1U << fraction_bits : 0)),
                 std::max(exponent, 1) - (1 << (exponent_bits - 1)) + 1 - fraction_bits);
  if (has_infinity ? exponent == (1 << exponent_bits) - 1 : (bits & all) == all)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & (all + 1)) != 0 ? -magnitude : magnitude;
}

std::optional<rounding> take_rounding(builder& b) {
  const int mode = b.take_one({"rn", "rz", "rm", "rp"});
  return mode >= 0 ? std::optional(static_cast<rounding>(mode)) : std::nullopt;
}

void round_last(builder& b, rounding mode) {
  if (mode == rounding::nearest) return;
  instruction& last = b.last();
  last.inner = std::exchange(last.run, run_rounded);
  last.mode = static_cast<u32>(mode);
}

value flush(builder& b, value x) {
  if (x.its == f32) return b.compute([](float a) { return flushed(a); }, x);
  if (x.its == f64) return b.compute([](double a) { return flushed(a); }, x);
  const u32 exponent = x.its.kind == type_kind::half ? 0x7C00 : 0x7F80;
  const auto both = [](u32 a, u32 field) {
    return (a & ((a & field) != 0 ? 0xFFFF : 0x8000)) |
           (a & ((a >> 16 & field) != 0 ? 0xFFFF'0000 : 0x8000'0000));
  };
  return {b.compute(both, x, b.constant(exponent)).where, x.its};
}

value saturate(builder& b, value x) {
  with_real(x.its, [&]<class T>(T) {
    x = b.compute([](T a) { return a > 0 ? std::min(a, T{1}) : 0; }, x);
  });
  return x;
}

value widened(builder& b, value x, int half) {
  if (half == 1)
    x.where = b.compute([](u32 a, u32 n) { return a >> n; }, x, b.constant(x.its.bits / 2)).where;
  switch (x.its.kind) {
    case type_kind::half:
      return b.compute([](u32 a) { return from_half(a); }, x);
    case type_kind::bfloat:
      return b.compute([](u32 a) { return std::bit_cast<float>(a << 16); }, x);
    default:
      require(x.its.kind == type_kind::e4m3 || x.its.kind == type_kind::e5m2);
      return b.compute(
          [](u32 a, u32 kind) { return widen(a, format_of(static_cast<type_kind>(kind))); }, x,
          b.constant(static_cast<u32>(x.its.kind)));
  }
}

value narrowed(builder& b, value x, type_kind to, rounding mode, bool finite) {
  const bool is_usual = x.its == f32 && mode == rounding::nearest && !finite;
  value made;
  if (is_usual && to == type_kind::half) {
    made = b.compute([](float a) { return to_half(a); }, x);
  } else if (is_usual && to == type_kind::bfloat) {
    made = b.compute([](float a) { return to_bfloat(a); }, x);
  } else {
    with_real(x.its, [&]<class T>(T) {
      made = b.compute(
          [](T a, u32 kind, u32 how, bool clamps) {
            return narrow(a, format_of(static_cast<type_kind>(kind)), static_cast<rounding>(how),
                          clamps);
          },
          x, b.constant(static_cast<u32>(to)), b.constant(static_cast<u32>(mode)),
          b.constant(finite ? 1 : 0));
    });
  }
  return {made.where, {to, 16}};
}

value for_halves(builder& b, type its, function_ref<value(int half)> make) {
  const value low = make(0);
  if (!its.pair) return {low.where, its};
  const auto pack = [](u32 a, u32 c, u32 n) { return (a & ((1U << n) - 1)) | c << n; };
  return {b.compute(pack, low, make(1), b.constant(its.bits / 2)).where, its};
}

}  // namespace cuvette::detail::ptx
