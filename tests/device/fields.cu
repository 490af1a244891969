#include <cuvette/field.cuh>

#include "support/device.hpp"
#include "support/shapes.hpp"

using namespace cuvette;

__host__ __device__ int signature(cell at, int component) {
  return static_cast<int>(at.x + 2000 * at.y + 40'000 * at.z + 1'000'000L * (component + 1));
}

__global__ void sign(field_accessor<int> cells) {
  if (!cells.valid()) return;
  for (int c = 0; c < cells.components(); ++c) cells.get(c) += signature(cells.position(), c);
}

__global__ void take_diagonal(field_accessor<const int> in, field_accessor<int> out) {
  if (out.valid()) out.get() = in.neighbour(1, -1, 1, in.components() - 1);
}

__global__ void mark(field_accessor<std::uint8_t> cells) {
  if (cells.valid()) cells.get() = static_cast<std::uint8_t>(1 + cells.position().z % 200);
}

TEST_CASE("an indexing reaches each value of its region once, and nothing else") {
  if (!has_device()) return;
  for (const field_shape& shape : random_shapes(16)) {
    const field_layout layout(shape, sizeof(int));
    const int ghosts = shape.ghost_layers;
    for (const box& region : {layout.interior(), layout.with_ghosts(ghosts),
                              layout.ghost({0, 1, -1}, ghosts), layout.boundary({1, 0, 0}),
                              layout.inset({-1, 0, 0}, static_cast<int>(shape.size.x / 2))}) {
      field<int> values(shape);
      const component_range range{shape.components / 2, shape.components - shape.components / 2};
      make_kernel(sign)(values.over(region, range));
      std::vector<int> expected(layout.elements());
      for_each_cell(region, [&](cell at) {
        for (int c = 0; c < range.count; ++c)
          expected[layout.offset(at, range.first + c)] = signature(at, c);
      });
      CHECK(on_host(values.storage()) == expected);
    }
  }
}

TEST_CASE("neighbours are found between fields of different layouts, with any block") {
  if (!has_device()) return;
  for (field_shape shape : random_shapes(8)) {
    field<int> out({.size = shape.size});
    ++shape.ghost_layers;
    field<int> in(shape);
    make_kernel(sign)(in.over(in.layout().with_ghosts(1)));
    make_kernel(take_diagonal).block({7, 3, 2})(in.interior(), out.interior());
    std::vector<int> expected(out.layout().elements());
    for_each_cell(out.layout().interior(), [&](cell at) {
      expected[out.layout().offset(at)] =
          signature({at.x + 1, at.y - 1, at.z + 1}, shape.components - 1);
    });
    CHECK(on_host(out.storage()) == expected);
  }
}

TEST_CASE("indexings that disagree are refused, with both shapes") {
  if (!has_device()) return;
  field<int> in({.size = {4, 5, 6}});
  field<int> out({.size = {4, 5, 7}});
  const auto kernel = make_kernel(take_diagonal);
  check_mentions(thrown<usage_error>([&] { kernel(in.interior(), out.interior()); }),
                 "4x5x6 and another 4x5x7");
  check_mentions(thrown<launch_error>([&] { make_kernel(sign).grid(1).block(2)(in.interior()); }),
                 "does not cover");
}

TEST_CASE("a field may have more than 2^31 elements") {
  if (!has_device()) return;
  field<std::uint8_t> values({.size = {1500, 1024, 1500}});
  const field_layout& layout = values.layout();
  const box far_end{{0, 1000, 1499}, {1500, 24, 1}};
  REQUIRE(layout.offset(far_end.first) > 1L << 31);
  make_kernel(mark)(values.over(device().emulated ? far_end : layout.interior()));
  std::uint8_t last = 0;
  copy_async({&values.view()(1499, 1023, 1499), 1}, span(&last, 1));
  synchronize();
  CHECK(last == 1 + 1499 % 200);
}
