#include <cuvette/error.hpp>
#include <cuvette/field_layout.hpp>

#include <set>

#include "support/errors.hpp"
#include "support/shapes.hpp"

using namespace cuvette;

TEST_CASE("every value of a field has a place of its own, and rows are aligned") {
  for (const field_shape& shape : random_shapes(40)) {
    for (const std::size_t element_size : {1, 4, 12}) {
      const field_layout layout(shape, element_size);
      std::set<std::int64_t> offsets;
      bool inverts = true;
      bool aligned = true;
      const box all = layout.with_ghosts(shape.ghost_layers);
      for_each_cell(all, [&](cell at) {
        for (int component = 0; component < shape.components; ++component) {
          const std::int64_t offset = layout.offset(at, component);
          offsets.insert(offset);
          const auto back = layout.locate(offset);
          inverts &= box{at, 1}.contains(back.at) && back.component == component;
        }
        aligned &= at.x != 0 || layout.offset(at) * element_size % field_layout::row_alignment == 0;
      });
      CHECK(std::ssize(offsets) == all.size.count() * shape.components);
      CHECK(*offsets.begin() >= 0);
      CHECK(*offsets.rbegin() < static_cast<std::int64_t>(layout.elements()));
      CHECK(inverts);
      CHECK(aligned);
      const bool x_first = shape.order == field_order::x_contiguous;
      CHECK((x_first ? layout.strides().x : layout.strides().component) == 1);
    }
  }
}

TEST_CASE("the interior and the 26 ghost slabs tile the field exactly") {
  for (field_shape shape : random_shapes(20)) {
    ++shape.ghost_layers;
    const field_layout layout(shape);
    std::multiset<std::int64_t> covered;
    for_each_cell({{-1, -1, -1}, {3, 3, 3}}, [&](cell way) {
      const bool middle = way.x == 0 && way.y == 0 && way.z == 0;
      for_each_cell(middle ? layout.interior() : layout.ghost(way, shape.ghost_layers),
                    [&](cell at) { covered.insert(layout.offset(at)); });
    });
    CHECK(std::ssize(covered) == layout.with_ghosts(shape.ghost_layers).size.count());
    CHECK(std::set(covered.begin(), covered.end()).size() == covered.size());
  }
}

TEST_CASE("slabs lie where their names say") {
  const field_layout layout({.size = {10, 8, 6}, .ghost_layers = 2});
  CHECK(layout.ghost({1, 0, 0}).first.x == 10);
  CHECK(layout.ghost({0, -1, 0}, 2).first.y == -2);
  CHECK(layout.boundary({1, 0, 0}, 3).first.x == 7);
  CHECK(layout.inset({0, 0, 1}, 2).first.z == 3);
  CHECK(layout.inset({0, 0, -1}, 2).first.z == 2);
  CHECK(layout.boundary({1, 0, 0}, 3).size == extent(3, 8, 6));
}

TEST_CASE("a region outside the field is refused") {
  const field_layout layout({.size = {10, 8, 6}, .components = 2, .ghost_layers = 1});
  check_mentions(thrown<usage_error>([&] { layout.ghost({1, 0, 0}, 2); }), "reaches outside");
  check_mentions(thrown<usage_error>([&] { layout.with_ghosts(2); }), "reaches outside");
  check_mentions(thrown<usage_error>([&] { layout.inset({1, 0, 0}, 10); }), "reaches outside");
  check_mentions(thrown<usage_error>([&] { layout.boundary({}); }), "needs a direction");
  check_mentions(thrown<usage_error>([&] { layout.require_inside(layout.interior(), 1, 2); }),
                 "has 2");
  check_mentions(thrown<launch_error>([] { return field_layout({.size = {1L << 32, 1, 1}}); }),
                 "over 4e9");
}
