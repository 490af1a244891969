#include "simt/checker/stretch.hpp"

#include <algorithm>

// Only newer processors compare vectors of 64-bit numbers.
#if defined(__x86_64__) && !defined(__clang__)
#define CUVETTE_WIDE_VECTORS [[gnu::target_clones("avx2", "default")]]
#else
#define CUVETTE_WIDE_VECTORS
#endif

namespace cuvette::detail::simt {
namespace {

/// Stamps below `least` fail too.
CUVETTE_WIDE_VECTORS bool all_before(const stretch& cells, shadow_page::role plane,
                                     stamp least = 0) {
  if (!cells.page.has(plane)) return least == 0;
  const stamp* earlier = cells.page.cells(plane) + cells.first;
  const auto [page, first, count, order, now, shift] = cells;
  stamp failures = 0;
  for (std::size_t i = 0; i < count; ++i)
    failures |=
        static_cast<stamp>(!order.is_before(earlier[i], now + (i >> shift)) | (earlier[i] < least));
  return failures == 0;
}

CUVETTE_WIDE_VECTORS void stamp_all(const stretch& cells, shadow_page::role plane) {
  const auto [page, first, count, order, now, shift] = cells;
  stamp* latest = page.writable(plane) + first;
  for (std::size_t i = 0; i < count; ++i) latest[i] = now + (i >> shift);
}

CUVETTE_WIDE_VECTORS void keep_far_reads(const stretch& cells) {
  const auto [page, first, count, order, now, shift] = cells;
  const stamp* latest = page.cells(shadow_page::read) + first;
  stamp* far = page.writable(shadow_page::far_read) + first;
#pragma GCC ivdep
  for (std::size_t i = 0; i < count; ++i) {
    const stamp own = now + (i >> shift);
    const stamp distance = order.distance(latest[i], own);
    const stamp replaces =
        -static_cast<stamp>((distance > 0) & (distance >= order.distance(far[i], own)));
    far[i] = (latest[i] & replaces) | (far[i] & ~replaces);
  }
}

}  // namespace

bool load_stretch(const stretch& cells, bool was_written) {
  if (!all_before(cells, shadow_page::write, was_written ? 0 : cells.order.oldest)) return false;
  if (!all_before(cells, shadow_page::read)) keep_far_reads(cells);
  stamp_all(cells, shadow_page::read);
  return true;
}

bool store_stretch(const stretch& cells) {
  if (!all_before(cells, shadow_page::write) || !all_before(cells, shadow_page::read) ||
      !all_before(cells, shadow_page::far_read))
    return false;
  stamp_all(cells, shadow_page::write);
  for (const auto plane : {shadow_page::read, shadow_page::far_read}) {
    if (cells.page.has(plane))
      std::fill_n(cells.page.writable(plane) + cells.first, cells.count, 0);
  }
  return true;
}

}  // namespace cuvette::detail::simt

#undef CUVETTE_WIDE_VECTORS
