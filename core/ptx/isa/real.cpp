#include <algorithm>

#include "ptx/isa/opcodes.hpp"
#include "ptx/isa/reals.hpp"

namespace cuvette::detail::ptx {
namespace {

using real_sources = std::array<value, 3>;

// A result counts as subnormal, and is flushed, if it would be so with all of its digits kept. That
// includes a few which a subnormal's fewer digits round up to the least normal value.

value without_tiny_halves(builder& b, value exact) {
  with_real(exact.its, [&]<class T>(T) {
    exact = b.compute(
        [](T x) { return std::fabs(x) < T{0x1p-14 - 0x1p-26} ? std::copysign(T{0}, x) : x; },
        exact);
  });
  return exact;
}

/// `twice` is the result for sources that double it, which has room for all digits.
float unless_tiny(float result, float twice) {
  return std::fabs(twice) < 0x1p-125F ? std::copysign(0.0F, result) : canonical(result);
}

/// Reads the sources and writes the result, with `.ftz` and `.sat`. `work` gets floats or doubles,
/// and may give a double for a narrow real.
void define_real(builder& b, type its, std::size_t count,
                 function_ref<value(const real_sources&)> work) {
  const bool flushes = b.take("ftz");
  const bool saturates = b.take("sat");
  real_sources sources;
  for (std::size_t i = 0; i < count; ++i)
    sources[i] = flushes ? flush(b, b.read(i + 1, its)) : b.read(i + 1, its);
  const auto finished = [&](const real_sources& from) {
    return saturates ? saturate(b, work(from)) : work(from);
  };
  require(its.kind == type_kind::real || its.kind == type_kind::half ||
          its.kind == type_kind::bfloat);
  const value made = !its.is_narrow_real() ? finished(sources) : for_halves(b, its, [&](int half) {
    real_sources wide;
    for (std::size_t i = 0; i < count; ++i) wide[i] = widened(b, sources[i], half);
    const value exact = finished(wide);
    return narrowed(b,
                    flushes && its.kind == type_kind::half ? without_tiny_halves(b, exact) : exact,
                    its.kind);
  });
  b.assign(flushes ? flush(b, made) : made);
}

/// `x * y + z` in a double whose last bit is set if it is inexact, so that it can be rounded again.
double fused_for_narrowing(float x, float y, float z) {
  const double product = double{x} * y;
  const double total = product + z;
  const double part = total - product;
  const double lost = (product - (total - part)) + (z - part);
  if (!std::isfinite(total) || lost == 0) return total;
  return std::bit_cast<double>((std::bit_cast<u64>(total) - ((lost < 0) != (total < 0) ? 1 : 0)) |
                               1);
}

void decode_rounded(builder& b, type its) {
  const std::string_view name = b.name();
  const rounding mode = take_rounding(b).value_or(rounding::nearest);
  const bool fuses = name == "fma" || name == "mad";
  const bool relu = fuses && its.is_narrow_real() && b.take("relu");
  require(!its.is_narrow_real() || mode == rounding::nearest);
  if (its == f64) b.take("ftz");  // only its approximations flush
  const bool flushes = its == f32 && b.has("ftz");
  define_real(
      b, its,
      fuses                             ? 3
      : name == "rcp" || name == "sqrt" ? 1
                                        : 2,
      [&](const real_sources& s) {
        value made;
        if (fuses && its.is_narrow_real()) {
          made = b.compute([](float x, float y, float z) { return fused_for_narrowing(x, y, z); },
                           s[0], s[1], s[2]);
          return relu ? b.compute([](double x) { return x <= 0 ? 0 : x; }, made) : made;
        }
        if (flushes && (fuses || name == "mul" || name == "div")) {
          made = fuses ? b.compute(
                             [](float x, float y, float z) {
                               return unless_tiny(std::fma(x, y, z), std::fma(2 * x, y, 2 * z));
                             },
                             s[0], s[1], s[2])
                 : name == "mul"
                     ? b.compute([](float x, float y) { return unless_tiny(x * y, 2 * x * y); },
                                 s[0], s[1])
                     : b.compute([](float x, float y) { return unless_tiny(x / y, 2 * x / y); },
                                 s[0], s[1]);
          round_last(b, mode);
          return made;
        }
        with_real(s[0].its, [&]<class T>(T) {
          made = fuses ? b.compute([](T x, T y, T z) { return canonical(std::fma(x, y, z)); }, s[0],
                                   s[1], s[2])
                 : name == "add" ? b.compute([](T x, T y) { return canonical(x + y); }, s[0], s[1])
                 : name == "sub" ? b.compute([](T x, T y) { return canonical(x - y); }, s[0], s[1])
                 : name == "mul" ? b.compute([](T x, T y) { return canonical(x * y); }, s[0], s[1])
                 : name == "div" ? b.compute([](T x, T y) { return canonical(x / y); }, s[0], s[1])
                 : name == "rcp" ? b.compute([](T x) { return canonical(1 / x); }, s[0])
                                 : b.compute([](T x) { return canonical(std::sqrt(x)); }, s[0]);
        });
        round_last(b, mode);
        return made;
      });
}

/// PTX bounds the error of these, and leaves their bits open. They are more exact here.
void decode_approximation(builder& b, type its) {
  const std::string_view name = b.name();
  define_real(b, its, name == "div" ? 2 : 1, [&](const real_sources& s) {
    if (name == "div") {
      // It multiplies by a reciprocal, which is 0 for a huge divisor.
      return b.compute(
          [](float x, float y) {
            return canonical(std::fabs(y) > 0x1p126F ? x * std::copysign(0.0F, y) : x / y);
          },
          s[0], s[1]);
    }
    value made;
    with_real(s[0].its, [&]<class T>(T) {
      if (name == "rcp") made = b.compute([](T x) { return canonical(1 / x); }, s[0]);
      if (name == "sqrt") made = b.compute([](T x) { return canonical(std::sqrt(x)); }, s[0]);
      if (name == "rsqrt") made = b.compute([](T x) { return canonical(1 / std::sqrt(x)); }, s[0]);
    });
    if (made.its.kind == type_kind::real) return made;
    require(s[0].its == f32);
    return name == "ex2"   ? b.compute([](float x) { return canonical(std::exp2(x)); }, s[0])
           : name == "lg2" ? b.compute([](float x) { return canonical(std::log2(x)); }, s[0])
           : name == "sin" ? b.compute([](float x) { return canonical(std::sin(x)); }, s[0])
           : name == "cos" ? b.compute([](float x) { return canonical(std::cos(x)); }, s[0])
                           : b.compute([](float x) { return canonical(std::tanh(x)); }, s[0]);
  });
}

void decode_real_extreme(builder& b, type its) {
  const bool keeps_nan = b.take("NaN");
  const bool by_magnitude = b.take("xorsign") && b.take("abs");
  define_real(b, its, 2, [&](real_sources s) {
    value made;
    with_real(s[0].its, [&]<class T>(T) {
      const real_sources given = s;
      for (int i = 0; i < 2 && by_magnitude; ++i)
        s[i] = b.compute([](T x) { return std::fabs(x); }, s[i]);
      made = b.name() == "min"
                 ? b.compute([](T x, T y) { return extreme_of<true>(x, y); }, s[0], s[1])
                 : b.compute([](T x, T y) { return extreme_of<false>(x, y); }, s[0], s[1]);
      if (by_magnitude) {
        made = b.compute(
            [](T x, T y, T z) {
              return canonical(std::copysign(z, from_word<T>(to_word(x) ^ to_word(y))));
            },
            given[0], given[1], made);
      }
      if (keeps_nan)
        made =
            b.compute([](T x, T y, T z) { return std::isunordered(x, y) ? canonical(x + y) : z; },
                      s[0], s[1], made);
    });
    return made;
  });
}

void decode_real_sign(builder& b, type its) {
  define_real(b, its, 1, [&](const real_sources& s) {
    value made;
    with_real(s[0].its, [&]<class T>(T) {
      made = b.name() == "abs" ? b.compute([](T x) { return canonical(std::fabs(x)); }, s[0])
                               : b.compute([](T x) { return canonical(-x); }, s[0]);
    });
    return made;
  });
}

void decode_copysign(builder& b) {
  with_real(b.take_type(),
            [&]<class T>(T) { b.define([](T sign, T x) { return std::copysign(x, sign); }); });
}

void decode_testp(builder& b) {
  // A bit each for zero, subnormal, normal, infinite and NaN. PTX counts zero as normal.
  constexpr std::array<u32, 6> classes{0b00111, 0b01000, 0b01111, 0b10000, 0b00101, 0b00010};
  const int test =
      b.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  require(test >= 0);
  const type its = b.take_type();
  with_real(its, [&]<class T>(T) {
    b.assign(b.compute(
        [](T x, u32 wanted) {
          return (wanted >> (std::isnan(x)      ? 4
                             : std::isinf(x)    ? 3
                             : std::isnormal(x) ? 2
                             : x != 0           ? 1
                                                : 0) &
                  1) != 0;
        },
        b.read(1, its), b.constant(classes[test])));
  });
}

}  // namespace

void decode_real_arithmetic(builder& b) {
  const type its = b.take_type();
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, b.name()) > 0;
  };
  if (is({"min", "max"})) {
    decode_real_extreme(b, its);
  } else if (is({"abs", "neg"})) {
    decode_real_sign(b, its);
  } else if (is({"div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"}) &&
             b.take("approx")) {
    decode_approximation(b, its);
  } else {
    require(is({"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt"}));
    if (is({"div"})) b.take("full");
    decode_rounded(b, its);
  }
}

void add_real_opcodes(opcode_table& table) {
  for (const char* name : {"fma", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"})
    table[name] = decode_real_arithmetic;
  table["copysign"] = decode_copysign;
  table["testp"] = decode_testp;
}

}  // namespace cuvette::detail::ptx
