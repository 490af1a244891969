#pragma once

#include <cuvette/detail/cpu/atomics.hpp>
#include <cuvette/detail/cpu/vector_types.hpp>
#include <cuvette/detail/float16.hpp>

#include <cmath>
#include <concepts>

namespace cuvette::detail::cpu {

/// A float whose last bit is set if anything was lost, so that it can be rounded once more. `lost`
/// is what the double itself lacks.
inline float round_to_odd(double x, double lost = 0) {
  const auto near = static_cast<float>(x);
  const double error = (x - near) + lost;
  if (!std::isfinite(near) || error == 0) return near;
  const bool went_outwards = near != 0 && (error < 0) != (near < 0);
  return from_bits<float>((to_bits(near) - (went_outwards ? 1 : 0)) | 1);
}

/// A 16-bit float. Each operation is done in `float` and rounded once.
template <class Self, std::uint16_t (*Narrow)(float), float (*Widen)(std::uint16_t)>
class narrow_float {
 public:
  narrow_float() = default;
  narrow_float(float value) : bits_(Narrow(value)) {}
  narrow_float(std::same_as<double> auto value) : narrow_float(round_to_odd(value)) {}
  operator float() const { return Widen(bits_); }

  friend Self operator+(Self a, Self b) { return float{a} + float{b}; }
  friend Self operator-(Self a, Self b) { return float{a} - float{b}; }
  friend Self operator*(Self a, Self b) { return float{a} * float{b}; }
  friend Self operator/(Self a, Self b) { return float{a} / float{b}; }
  friend Self operator-(Self a) { return -float{a}; }
  friend Self& operator+=(Self& a, Self b) { return a = a + b; }
  friend Self& operator-=(Self& a, Self b) { return a = a - b; }
  friend Self& operator*=(Self& a, Self b) { return a = a * b; }
  friend Self& operator/=(Self& a, Self b) { return a = a / b; }

  friend Self __hadd(Self a, Self b) { return a + b; }
  friend Self __hsub(Self a, Self b) { return a - b; }
  friend Self __hmul(Self a, Self b) { return a * b; }
  friend Self __hdiv(Self a, Self b) { return a / b; }
  friend Self __hneg(Self a) { return -a; }
  friend Self __habs(Self a) { return std::fabs(float{a}); }
  friend Self __hmax(Self a, Self b) { return std::fmax(float{a}, float{b}); }
  friend Self __hmin(Self a, Self b) { return std::fmin(float{a}, float{b}); }
  friend Self __hfma(Self a, Self b, Self c) {
    const double product = double{float{a}} * float{b};
    const double total = product + float{c};
    const double part = total - product;
    return round_to_odd(total, (product - (total - part)) + (float{c} - part));
  }

 private:
  std::uint16_t bits_;
};

template <class Self, class Element>
struct alignas(4) narrow_pair {
  Element x;
  Element y;

  narrow_pair() = default;
  narrow_pair(Element low, Element high) : x(low), y(high) {}

  friend Self operator+(Self a, Self b) { return {a.x + b.x, a.y + b.y}; }
  friend Self operator-(Self a, Self b) { return {a.x - b.x, a.y - b.y}; }
  friend Self operator*(Self a, Self b) { return {a.x * b.x, a.y * b.y}; }
  friend Self __hadd2(Self a, Self b) { return a + b; }
  friend Self __hsub2(Self a, Self b) { return a - b; }
  friend Self __hmul2(Self a, Self b) { return a * b; }
  friend Self __hfma2(Self a, Self b, Self c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
  }
  friend float __low2float(Self a) { return a.x; }
  friend float __high2float(Self a) { return a.y; }
};

}  // namespace cuvette::detail::cpu
