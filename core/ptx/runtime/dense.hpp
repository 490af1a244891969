#pragma once

#include "ptx/syntax/types.hpp"

namespace cuvette::detail::ptx {

/// Adds A (m by k) times B (k by n) to the sums, in the order of k. All are stored by columns.
void add_dense_product(s64 m, s64 n, s64 k, const double* a, const double* b, double* sums);

}  // namespace cuvette::detail::ptx
