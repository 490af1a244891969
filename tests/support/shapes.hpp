#pragma once

#include <cuvette/field_layout.hpp>

#include <vector>

#include "base/hash.hpp"

/// The same small shapes each time, in both layouts. Some have rows wider than a block.
inline std::vector<cuvette::field_shape> random_shapes(int count) {
  std::uint64_t drawn = 0;
  const auto up_to = [&](int most) {
    return 1 + static_cast<int>(cuvette::detail::base::random_bits(5, drawn++) % most);
  };
  std::vector<cuvette::field_shape> shapes(count);
  for (int i = 0; i < count; ++i) {
    shapes[i] = {.size = {i % 7 == 0 ? 1024 + up_to(40) : up_to(40), up_to(5), up_to(4)},
                 .components = up_to(3),
                 .ghost_layers = up_to(i % 7 == 0 ? 1 : 3) - 1,
                 .order = static_cast<cuvette::field_order>(i % 2)};
  }
  return shapes;
}

template <class Visit>
void for_each_cell(const cuvette::box& cells, const Visit& visit) {
  for (std::int64_t i = 0; i < cells.size.count(); ++i) {
    const std::int64_t row = i / cells.size.x;
    visit(cuvette::cell{cells.first.x + i % cells.size.x, cells.first.y + row % cells.size.y,
                        cells.first.z + row / cells.size.y});
  }
}
