#include "ptx/runtime/dense.hpp"

#include <algorithm>
#include <vector>

namespace cuvette::detail::ptx {
namespace {

template <int Terms>
void add_columns(s64 rows, const double* __restrict a, const double* __restrict factors,
                 double* __restrict sums) {
  for (s64 i = 0; i < rows; ++i) {
    double sum = sums[i];
#pragma GCC unroll 4
    for (int l = 0; l < Terms; ++l) sum += a[l * rows + i] * factors[l];
    sums[i] = sum;
  }
}

}  // namespace

// A tile of A is packed so that it stays in the cache, whatever the distance of its columns.
void add_dense_product(s64 m, s64 n, s64 k, const double* a, const double* b, double* sums) {
  constexpr s64 tile_rows = 120;
  constexpr s64 tile_columns = 256;
  std::vector<double> tile(tile_rows * tile_columns);
  for (s64 top = 0; top < m; top += tile_rows) {
    const s64 rows = std::min(tile_rows, m - top);
    for (s64 first = 0; first < k; first += tile_columns) {
      const s64 columns = std::min(tile_columns, k - first);
      for (s64 l = 0; l < columns; ++l)
        std::copy_n(a + (first + l) * m + top, rows, &tile[l * rows]);
      for (s64 j = 0; j < n; ++j) {
        const double* factors = b + j * k + first;
        s64 l = 0;
        for (; l + 4 <= columns; l += 4)
          add_columns<4>(rows, &tile[l * rows], factors + l, sums + j * m + top);
        for (; l < columns; ++l)
          add_columns<1>(rows, &tile[l * rows], factors + l, sums + j * m + top);
      }
    }
  }
}

}  // namespace cuvette::detail::ptx
