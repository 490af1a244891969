#pragma once

#include <span>

#include "ptx/isa/reals.hpp"

// The arithmetic of Hopper's tensor cores.
namespace cuvette::detail::ptx {

/// D = A B + C, for `m` rows of A and `n` columns of B.
struct product_form {
  int m = 0, n = 0, k = 0;
  type a{}, b{}, c{}, d{};

  // Reals narrower than a double are summed in one step, in fixed point, this many at a time.
  int step = 0;
  int fraction_bits = 25;
  bool negates = false;
  bool goes_by_halves = false;  ///< as a warp does with 8-bit reals, for which it has no unit

  bool saturates = false;           ///< for integers
  bool counts_differences = false;  ///< for single bits, in place of common ones
};

/// Each element has a word. Those of `a` and `b` lie in lines of `k`, and the sums by columns.
void multiply(const product_form& form, const u32* a, const u32* b, u32* sums);
void multiply(const product_form& form, const u64* a, const u64* b, u64* sums);

}  // namespace cuvette::detail::ptx
