#include <algorithm>
#include <limits>

#include "ptx/isa/opcodes.hpp"
#include "ptx/isa/reals.hpp"

namespace cuvette::detail::ptx {
namespace {

template <class Visit>
void with_any_integer(type its, const Visit& visit) {
  with_type<u8, s8, u16, s16, u32, s32, u64, s64>(its, visit);
}

/// Fills the word of an integer of 8 or 16 bits by its sign.
value extended(builder& b, value x) {
  if (x.its.bits >= 32) return x;
  with_type<u8, s8, u16, s16>(
      x.its, [&]<class T>(T) { x.where = b.compute([](T a) { return a; }, x).where; });
  return {x.where, {x.its.kind, 32}};
}

template <class T, class From>
T clamped(From x) {
  using limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<From>) {
    return std::cmp_less(x, limits::min())      ? limits::min()
           : std::cmp_greater(x, limits::max()) ? limits::max()
                                                : static_cast<T>(x);
  } else {
    if (std::isnan(x))
      return sizeof(From) == 8 || sizeof(T) == 8 ? static_cast<T>(u64{1} << (8 * sizeof(T) - 1))
                                                 : 0;
    return x <= static_cast<From>(limits::min())   ? limits::min()
           : x >= static_cast<From>(limits::max()) ? limits::max()
                                                   : static_cast<T>(x);
  }
}

value integer_to_integer(builder& b, value x, type to) {
  x = extended(b, x);
  if (!b.take("sat")) return extended(b, b.resized(x, to));
  x = b.resized(x, {x.its.kind, 64});
  with_type<u64, s64>(x.its, [&]<class From>(From) {
    with_any_integer(to,
                     [&]<class T>(T) { x = b.compute([](From a) { return clamped<T>(a); }, x); });
  });
  return x;
}

/// As a double that rounds to a narrow real as the integer itself would.
template <class T>
double with_sticky_bit(T x) {
  const bool negative = std::cmp_less(x, 0);
  u64 magnitude = negative ? 0 - static_cast<u64>(x) : x;
  if (magnitude >> 53 != 0) magnitude = (magnitude | ((magnitude & 0x7FF) + 0x7FF)) & ~u64{0x7FF};
  return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

value integer_to_real(builder& b, value x, type to, rounding mode) {
  x = extended(b, x);
  with_type<u32, s32, u64, s64>(x.its, [&]<class From>(From) {
    if (to.is_narrow_real()) {
      x = b.compute([](From a) { return with_sticky_bit(a); }, x);
      return;
    }
    // The compiler's way for unsigned values subtracts, which makes -0 when rounding down.
    with_real(to, [&]<class T>(T) {
      x = b.compute(
          [](From a) {
            return std::is_signed_v<From> ? static_cast<T>(a) : std::fabs(static_cast<T>(a));
          },
          x);
    });
    round_last(b, mode);
  });
  return x;
}

value to_whole(builder& b, value x, int mode) {
  with_real(x.its, [&]<class T>(T) {
    x = mode == 0   ? b.compute([](T a) { return canonical(std::rint(a)); }, x)
        : mode == 1 ? b.compute([](T a) { return canonical(std::trunc(a)); }, x)
        : mode == 2 ? b.compute([](T a) { return canonical(std::floor(a)); }, x)
                    : b.compute([](T a) { return canonical(std::ceil(a)); }, x);
  });
  return x;
}

value real_to_real(builder& b, value x, type to, rounding mode) {
  if (to == f64 && x.its == f32) return b.compute([](float a) { return double{a}; }, x);
  if (to != f32 || x.its != f64) return x;
  x = b.compute([](double a) { return static_cast<float>(a); }, x);
  round_last(b, mode);
  return x;
}

/// `cvt.pack`: two integers, saturated to a few bits each, and shifted into a third.
void decode_pack(builder& b) {
  require(b.take("sat"));
  const int choice = b.take_one({"u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"});
  require(choice >= 0 && b.take("s32"));
  const u32 bits = 16 >> choice / 2;
  const value rest = bits < 16 && b.take("b32") ? b.read(3, b32) : b.constant(0);
  b.assign(b.compute(
      [](s32 x, s32 y, u32 old, u32 n, bool is_signed) {
        const s32 least = is_signed ? -(1 << (n - 1)) : 0;
        const auto field = [&](s32 a) {
          return std::clamp(a, least, least + (1 << n) - 1) & ((1U << n) - 1);
        };
        return (old << n | field(x)) << n | field(y);
      },
      b.read(1, b32), b.read(2, b32), rest, b.constant(bits), b.constant(choice % 2)));
}

void decode_cvt(builder& b) {
  if (b.take("pack")) {
    decode_pack(b);
    return;
  }
  const type to = b.take_type();
  const type from = b.take_type();
  if (to.is_integer() && from.is_integer()) {
    b.assign(integer_to_integer(b, b.read(1, from), to));
    return;
  }
  if (to.kind == type_kind::tf32 && b.take("rna")) {
    // It works on the bits, whatever they stand for.
    b.assign(b.compute(
        [](u32 x, bool finite) {
          constexpr u32 infinity = 0x7F80'0000;
          const u32 rounded = ((x & infinity) != infinity ? x + 0x1000 : x) & ~0x1FFFU;
          return finite && (rounded & infinity) == infinity ? rounded - 0x2000 : rounded;
        },
        b.read(1, from), b.constant(b.take("satfinite") ? 1 : 0)));
    return;
  }
  const rounding mode = take_rounding(b).value_or(rounding::nearest);
  const int whole = b.take_one({"rni", "rzi", "rmi", "rpi"});
  const bool flushes = b.take("ftz");
  const bool saturates = b.take("sat");
  const bool relu = b.take("relu");
  const bool finite = b.take("satfinite");
  require(whole >= 0 || !to.is_integer());
  const value made = for_halves(b, to, [&](int half) {
    // Of two sources, the first goes to the upper half.
    value x = b.read(to.pair && !from.pair ? 2 - half : 1, from);
    if (from.is_integer()) x = integer_to_real(b, x, to, mode);
    if (from.is_narrow_real()) x = widened(b, x, half);
    if (from == f32 && flushes && to.kind != type_kind::half) x = flush(b, x);
    if (whole >= 0) x = to_whole(b, x, whole);
    if (to.is_integer()) {
      with_real(x.its, [&]<class From>(From) {
        with_any_integer(
            to, [&]<class T>(T) { x = b.compute([](From a) { return clamped<T>(a); }, x); });
      });
      return x;
    }
    x = real_to_real(b, x, to, mode);
    if (to == f32 && flushes) x = flush(b, x);
    if (saturates) x = saturate(b, x);
    if (relu) {
      require(x.its == f32);
      x = b.compute([](float a) { return a <= 0 ? 0 : a; }, x);
    }
    if (to.is_narrow_real()) x = narrowed(b, x, to.kind, mode, finite);
    return to.kind == type_kind::tf32 ? b.compute([](u32 a) { return a << 13; }, x) : x;
  });
  b.assign(made);
}

}  // namespace

void add_conversion_opcodes(opcode_table& table) { table["cvt"] = decode_cvt; }

}  // namespace cuvette::detail::ptx
