#include <cuvette/error.hpp>
#include <cuvette/field_layout.hpp>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace cuvette {
namespace {

std::string describe(const box& cells) {
  return fmt::format("{}x{}x{} cells from ({}, {}, {})", cells.size.x, cells.size.y, cells.size.z,
                     cells.first.x, cells.first.y, cells.first.z);
}

void require_within(const box& cells, const box& outer) {
  const auto fits = [](std::int64_t first, std::int64_t size, std::int64_t low, std::int64_t room) {
    return size >= 0 && size <= room && first >= low && first <= low + room - size;
  };
  if (!fits(cells.first.x, cells.size.x, outer.first.x, outer.size.x) ||
      !fits(cells.first.y, cells.size.y, outer.first.y, outer.size.y) ||
      !fits(cells.first.z, cells.size.z, outer.first.z, outer.size.z)) {
    throw usage_error(
        fmt::format("the region of {} reaches outside the {}", describe(cells), describe(outer)));
  }
}

box grown(extent size, std::int64_t layers) {
  return {{-layers, -layers, -layers},
          {size.x + 2 * layers, size.y + 2 * layers, size.z + 2 * layers}};
}

}  // namespace

field_layout::field_layout(const field_shape& shape, std::size_t element_size) : shape_(shape) {
  const extent size = shape.size;
  if (size.x < 0 || size.y < 0 || size.z < 0 || shape.components < 1 || shape.ghost_layers < 0) {
    throw usage_error("a field needs at least one component, and no negative size or ghost layers");
  }
  const std::int64_t ghosts = shape.ghost_layers;
  const auto padded = [&](std::int64_t side) {
    return static_cast<double>(side) + 2 * static_cast<double>(ghosts);
  };
  constexpr double longest = 4e9;  // leaves an accessor's 32 bits room for a last, surplus block
  if (std::max({padded(size.x), padded(size.y), padded(size.z)}) > longest) {
    throw launch_error(
        fmt::format("a field of {} has a side of over 4e9 cells", describe(interior())));
  }
  if ((padded(size.x) + row_alignment) * (padded(size.y) + 1) * (padded(size.z) + 1) *
          shape.components >
      0x1p56) {
    throw launch_error(fmt::format("a field of {} does not fit in memory", describe(interior())));
  }
  const auto step =
      static_cast<std::int64_t>(row_alignment / std::gcd(row_alignment, element_size));
  const auto align = [&](std::int64_t count) { return ceil_div(count, step) * step; };
  const extent all = grown(size, ghosts).size;
  const bool interleaved = shape.order == field_order::components_contiguous;

  strides_.x = interleaved ? shape.components : 1;
  strides_.y = align(all.x * strides_.x);
  strides_.z = strides_.y * all.y;
  const std::int64_t volume = strides_.z * all.z;
  strides_.component = interleaved ? 1 : volume;
  // Padding at the very start shifts each row's first interior cell onto the alignment.
  const std::int64_t first_interior = align(ghosts * strides_.x);
  origin_ = first_interior + ghosts * (strides_.y + strides_.z);
  elements_ = first_interior - ghosts * strides_.x + volume * (interleaved ? 1 : shape.components);
}

field_layout::position field_layout::locate(std::size_t offset) const {
  const std::int64_t ghosts = shape_.ghost_layers;
  std::int64_t rest = static_cast<std::int64_t>(offset) - this->offset({-ghosts, -ghosts, -ghosts});
  if (rest < 0) return {{rest - ghosts, -ghosts, -ghosts}, 0};
  const auto take = [&](std::int64_t stride) {
    const std::int64_t count = rest / stride;
    rest %= stride;
    return count;
  };
  const bool interleaved = shape_.order == field_order::components_contiguous;
  const std::int64_t array = interleaved ? 0 : take(strides_.component);
  const std::int64_t z = take(strides_.z);
  const std::int64_t y = take(strides_.y);
  const std::int64_t x = take(strides_.x);
  return {{x - ghosts, y - ghosts, z - ghosts}, static_cast<int>(array + rest)};
}

box field_layout::with_ghosts(int layers) const {
  const box cells = grown(shape_.size, layers);
  require_inside(cells, 0, 1);
  return cells;
}

box field_layout::ghost(cell direction, int thickness) const {
  return slab(direction, -thickness, thickness, grown(shape_.size, shape_.ghost_layers));
}

box field_layout::boundary(cell direction, int thickness) const {
  return inset(direction, 0, thickness);
}

box field_layout::inset(cell direction, int distance, int thickness) const {
  return slab(direction, distance, thickness, interior());
}

box field_layout::slab(cell direction, int distance, int thickness, const box& within) const {
  if (direction.x == 0 && direction.y == 0 && direction.z == 0) {
    throw usage_error("a slab needs a direction other than (0, 0, 0)");
  }
  box cells = interior();
  const auto narrow = [&](std::int64_t side, std::int64_t& first, std::int64_t& size) {
    if (side < -1 || side > 1) throw usage_error("a direction's coordinates are -1, 0 or 1");
    if (side == 0) return;
    first = side < 0 ? distance : size - distance - thickness;
    size = thickness;
  };
  narrow(direction.x, cells.first.x, cells.size.x);
  narrow(direction.y, cells.first.y, cells.size.y);
  narrow(direction.z, cells.first.z, cells.size.z);
  require_within(cells, within);
  return cells;
}

void field_layout::require_inside(const box& cells, int first_component, int components) const {
  require_within(cells, grown(shape_.size, shape_.ghost_layers));
  if (first_component < 0 || components < 1 || components > shape_.components - first_component) {
    throw usage_error(fmt::format("cannot take {} from number {} of a field that has {}",
                                  detail::base::counted(components, "component"), first_component,
                                  shape_.components));
  }
}

}  // namespace cuvette
