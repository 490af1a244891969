// A tensor core takes the exact products of a step and the old sum, cuts each off at a fixed number
// of bits behind the largest exponent among them, adds them, and cuts or rounds the total once.

#include "ptx/isa/products.hpp"

#include <algorithm>
#include <cstring>

namespace cuvette::detail::ptx {
namespace {

constexpr int most_rows = 32;
constexpr int longest_step = 32;
constexpr int group = 8;          // rows that are worked on side by side
constexpr int lowest = -133;      // the least exponent that terms are aligned by
constexpr int of_zero = -10'000;  // an exponent that is never the largest

/// Reals, with the exponents that they are aligned by.
struct line {
  std::array<float, longest_step> values;
  std::array<s32, longest_step> exponents;
};

/// Gives whether all are zero, or so moderate that floats can hold the steps of their sums.
bool unpack(const u32* bits, int count, type its, int reach, float* values, s32* exponents) {
  const auto widen_all = [&](auto meaning) { std::transform(bits, bits + count, values, meaning); };
  int least = -126;
  if (its.kind == type_kind::bfloat) {
    widen_all([](u32 x) { return from_word<float>(x << 16); });
  } else if (its.bits == 32) {
    widen_all([kept = its == f32 ? ~0U : ~0x1FFFU](u32 x) { return from_word<float>(x & kept); });
  } else if (its.kind == type_kind::e4m3) {
    static const auto table = [] {
      std::array<float, 256> all{};
      for (u32 x = 0; x < all.size(); ++x) all[x] = widen(x, format_of(type_kind::e4m3));
      return all;
    }();
    widen_all([](u32 x) { return table[x]; });
    least = -6;
  } else {
    widen_all([shift = 16 - its.bits](u32 x) { return from_half(x << shift); });
    least = -14;
  }
  u32 extremes = 0;
  for (int i = 0; i < count; ++i) {
    const u32 magnitude = to_word(values[i]) & 0x7FFF'FFFF;
    const s32 exponent = std::max(static_cast<s32>(magnitude >> 23) - 127, least);
    exponents[i] = magnitude != 0 ? exponent : of_zero;
    extremes |= static_cast<u32>((magnitude != 0) & (std::abs(exponent) > reach));
  }
  return extremes == 0;
}

/// A total in the type of the results. Single precision is cut off, and keeps no more bits than
/// the terms did. What vanishes loses its sign.
u32 rounded(double total, const product_form& form) {
  if (form.d != f32) {
    const u32 half = narrow(total, format_of(type_kind::half));
    return half != 0x8000 ? half : 0;
  }
  if (std::isnan(total)) return 0x7FFF'FFFF;
  const int kept = std::min(form.fraction_bits, 23);
  const double limited = std::fabs(total) < 0x1p128 ? total : total * INFINITY;
  const u32 single = narrow(limited, {8, kept}, rounding::zero) << (23 - kept);
  return single != 0x8000'0000 ? single : 0;
}

/// A value for each row of a group. Compilers do not find this vector code by themselves.
template <class T>
using lanes [[gnu::vector_size(group * sizeof(T))]] = T;

template <class T>
lanes<T> lanes_at(const T* first) {
  lanes<T> all;
  std::memcpy(&all, first, sizeof all);
  return all;
}

lanes<s32> larger(lanes<s32> x, lanes<s32> y) { return x > y ? x : y; }

/// The terms of a step for a group of rows: `a` has the group's values for one k after another.
struct step_terms {
  const product_form& form;
  const float* a;
  const s32* a_exponents;
  const line& b;
  const float* c;
  const s32* c_exponents;

  lanes<s32> largest_exponents() const {
    lanes<s32> largest = lanes_at(c_exponents);
#pragma GCC unroll 4
    for (std::ptrdiff_t k = 0; k < form.step; ++k)
      largest = larger(largest, lanes_at(a_exponents + k * group) + b.exponents[k]);
    return largest;
  }

  void sum_any(u32* sums) const {
    const lanes<s32> largest = largest_exponents();
    for (int i = 0; i < group; ++i) {
      const double scale = std::ldexp(1.0, form.fraction_bits - std::max(largest[i], lowest));
      double total = std::trunc(c[i] * scale);
      for (int k = 0; k < form.step; ++k)
        total += std::trunc(double{a[k * group + i]} * b.values[k] * scale);
      sums[i] = rounded(total / scale, form);
    }
  }

  /// The same for moderate terms and single-precision sums. A product stays below 4 times its
  /// exponent's power, so 16 of them with 25 fraction bits just fit a word.
  void sum_moderate(u32* sums) const {
    const auto scale = std::bit_cast<lanes<float>>(
        (127 + form.fraction_bits - larger(largest_exponents(), lanes<s32>{} - 100)) << 23);
    const auto cut = [&](lanes<float> term) {
      return __builtin_convertvector(term * scale, lanes<s32>);
    };
    lanes<s32> products{};
#pragma GCC unroll 4
    for (std::ptrdiff_t k = 0; k < form.step; ++k)
      products += cut(lanes_at(a + k * group) * b.values[k]);
    const lanes<double> total = __builtin_convertvector(products, lanes<double>) +
                                __builtin_convertvector(cut(lanes_at(c)), lanes<double>);
    const u64 kept = ~u64{0} << (52 - std::min(form.fraction_bits, 23));
    const lanes<float> result =
        __builtin_convertvector(lanes<double>(lanes<u64>(total) & kept), lanes<float>) / scale;
    std::memcpy(sums, &result, sizeof result);
  }
};

void multiply_step(const product_form& form, const u32* a, const u32* b, u32* sums) {
  constexpr int reach = 40;
  alignas(32) std::array<float, most_rows * longest_step> rows;
  alignas(32) std::array<s32, most_rows * longest_step> row_exponents;
  line column;
  bool are_rows_moderate = form.d == f32;
  for (int row = 0; row < form.m; ++row) {
    are_rows_moderate &= unpack(a + row * form.k, form.step, form.a, reach, column.values.data(),
                                column.exponents.data());
    for (int k = 0; k < form.step; ++k) {
      const int at = (row / group * form.step + k) * group + row % group;
      rows[at] = form.negates ? -column.values[k] : column.values[k];
      row_exponents[at] = column.exponents[k];
    }
  }
  line old;
  for (int j = 0; j < form.n; ++j, b += form.k, sums += form.m) {
    bool is_moderate = are_rows_moderate;
    is_moderate &=
        unpack(b, form.step, form.b, reach, column.values.data(), column.exponents.data());
    is_moderate &= unpack(sums, form.m, form.d, 2 * reach, old.values.data(), old.exponents.data());
    for (int row = 0; row < form.m; row += group) {
      const step_terms terms{form,   &rows[row * form.step], &row_exponents[row * form.step],
                             column, &old.values[row],       &old.exponents[row]};
      is_moderate ? terms.sum_moderate(sums + row) : terms.sum_any(sums + row);
    }
  }
}

void convert(std::span<u32> words, type from, type to) {
  if (from == to) return;
  for (u32& each : words) {
    const float value = from == f32 ? from_word<float>(each) : widen(each, format_of(from.kind));
    each = to == f32 ? to_word(value) : narrow(value, format_of(to.kind));
  }
}

/// The sums are of single precision if C or D is.
void multiply_reals(product_form form, const u32* a, const u32* b, u32* sums) {
  const std::span all(sums, std::size_t{1} * form.m * form.n);
  const type result = form.d;
  if (form.c == f32) form.d = f32;
  convert(all, form.c, form.d);
  for (int k = 0; k < form.k; k += form.step) multiply_step(form, a + k, b + k, sums);
  convert(all, form.d, result);
}

/// One step takes the lower two bytes of each register, and one the upper. C is added last.
void multiply_by_halves(product_form form, const u32* a, const u32* b, u32* sums) {
  const auto as_halves = [&](const u32* given, int lines, type& its) {
    std::vector<u32> made(std::size_t{1} * lines * form.k);
    for (int i = 0; i < lines * form.k; ++i) {
      const int k = i % form.k;
      made[i - k + k / 2 % 2 * form.k / 2 + k / 4 * 2 + k % 2] = given[i];
    }
    convert(made, std::exchange(its, f16), f16);
    return made;
  };
  const std::vector<u32> rows = as_halves(a, form.m, form.a);
  const std::vector<u32> columns = as_halves(b, form.n, form.b);
  std::vector<u32> products(std::size_t{1} * form.m * form.n);
  form.step = form.k / 2;
  multiply_reals(form, rows.data(), columns.data(), products.data());
  std::transform(products.begin(), products.end(), sums, sums, [&](u32 x, u32 y) {
    return form.d == f32 ? to_word(canonical(from_word<float>(x) + from_word<float>(y)))
                         : narrow(double{from_half(x)} + from_half(y), format_of(type_kind::half));
  });
}

void multiply_integers(const product_form& form, const u32* a, const u32* b, u32* sums) {
  const auto value_of = [](u32 bits, type its) {
    return its.is_signed() ? static_cast<s32>(bits << (32 - its.bits)) >> (32 - its.bits)
                           : static_cast<s32>(bits);
  };
  for (int j = 0; j < form.n; ++j) {
    for (int i = 0; i < form.m; ++i) {
      s32 products = 0;
      for (int k = 0; k < form.k; ++k) {
        const s32 x = value_of(a[i * form.k + k], form.a);
        const s32 y = value_of(b[j * form.k + k], form.b);
        products += form.counts_differences ? x ^ y : x * y;
      }
      const s64 total = s64{static_cast<s32>(sums[j * form.m + i])} + products;
      sums[j * form.m + i] =
          static_cast<u32>(form.saturates ? std::clamp<s64>(total, INT32_MIN, INT32_MAX) : total);
    }
  }
}

/// Of several NaNs, Hopper keeps the first in this order, and quiets it. `std::fma` may keep any.
double add_product(double sum, double a, double b) {
  for (const double each : {b, sum, a}) {
    if (std::isnan(each)) return from_word<double>(to_word(each) | u64{1} << 51);
  }
  return std::fma(a, b, sum);
}

}  // namespace

void multiply(const product_form& form, const u32* a, const u32* b, u32* sums) {
  if (form.a.is_integer()) {
    multiply_integers(form, a, b, sums);
  } else {
    form.goes_by_halves ? multiply_by_halves(form, a, b, sums) : multiply_reals(form, a, b, sums);
  }
}

// The caller sets the rounding.
void multiply(const product_form& form, const u64* a, const u64* b, u64* sums) {
  for (int j = 0; j < form.n; ++j) {
    for (int i = 0; i < form.m; ++i) {
      auto sum = from_word<double>(sums[j * form.m + i]);
      for (int k = 0; k < form.k; ++k)
        sum = add_product(sum, from_word<double>(a[i * form.k + k]),
                          from_word<double>(b[j * form.k + k]));
      sums[j * form.m + i] = to_word(sum);
    }
  }
}

}  // namespace cuvette::detail::ptx
