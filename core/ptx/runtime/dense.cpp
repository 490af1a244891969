#include "ptx/runtime/dense.hpp"

#include <algorithm>

namespace cuvette::detail::ptx {
namespace {

template <int Terms>
void add_columns(s64 rows, s64 m, const double* __restrict a, const double* __restrict factors,
                 double* __restrict sums) {
  for (s64 i = 0; i < rows; ++i) {
    double sum = sums[i];
    for (int l = 0; l < Terms; ++l) sum += a[l * m + i] * factors[l];
    sums[i] = sum;
  }
}

}  // namespace

// In tiles of A, of which one stays in the cache.
void add_dense_product(s64 m, s64 n, s64 k, const double* a, const double* b, double* sums) {
  constexpr s64 tile_rows = 512;
  constexpr s64 tile_columns = 64;
  for (s64 top = 0; top < m; top += tile_rows) {
    const s64 rows = std::min(tile_rows, m - top);
    for (s64 first = 0; first < k; first += tile_columns) {
      const s64 end = std::min(first + tile_columns, k);
      for (s64 j = 0; j < n; ++j) {
        s64 l = first;
        for (; l + 4 <= end; l += 4)
          add_columns<4>(rows, m, a + l * m + top, b + j * k + l, sums + j * m + top);
        for (; l < end; ++l)
          add_columns<1>(rows, m, a + l * m + top, b + j * k + l, sums + j * m + top);
      }
    }
  }
}

}  // namespace cuvette::detail::ptx
