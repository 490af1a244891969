#pragma once

#include <cuvette/geometry.hpp>

namespace cuvette {

enum class field_order : std::uint8_t {
  x_contiguous,          ///< each component is a 3-D array of its own
  components_contiguous  ///< a cell's components lie side by side
};

struct field_shape {
  extent size{};  ///< of the interior
  int components = 1;
  int ghost_layers = 0;
  field_order order = field_order::x_contiguous;
};

/// Distances in elements between neighbours.
struct field_strides {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;
  std::int64_t component = 0;
};

/// Where a field's values lie in its array, and which cells make up its regions. Functions that
/// return a box throw `usage_error` if it would reach outside the field.
class field_layout {
 public:
  /// The first interior cell of every row starts at a multiple of this many bytes.
  static constexpr std::size_t row_alignment = 128;

  field_layout() = default;

  /// Rows are aligned for elements of `element_size` bytes. A field or a workspace sets that.
  explicit field_layout(const field_shape& shape, std::size_t element_size = row_alignment);

  field_layout aligned_for(std::size_t element_size) const {
    return field_layout(shape_, element_size);
  }

  CUVETTE_HOST_DEVICE const field_shape& shape() const { return shape_; }
  CUVETTE_HOST_DEVICE const field_strides& strides() const { return strides_; }

  /// The length of the array, with ghost cells and padding.
  CUVETTE_HOST_DEVICE std::size_t elements() const { return elements_; }

  CUVETTE_HOST_DEVICE std::int64_t offset(cell at, int component = 0) const {
    return origin_ + at.x * strides_.x + at.y * strides_.y + at.z * strides_.z +
           component * strides_.component;
  }

  struct position {
    cell at;
    int component;
  };

  /// The inverse of `offset`. Padding maps to an x beyond the ghost layers.
  position locate(std::size_t offset) const;

  box interior() const { return {{}, shape_.size}; }
  box with_ghosts(int layers) const;

  /// Slabs of `thickness` cells. Each coordinate of `direction` is -1, 0 or 1; along an axis with
  /// 0 the slab spans the interior. `ghost` lies just outside the interior, `boundary` just inside,
  /// and `inset` another `distance` cells further in.
  box ghost(cell direction, int thickness = 1) const;
  box boundary(cell direction, int thickness = 1) const;
  box inset(cell direction, int distance, int thickness = 1) const;

  void require_inside(const box& cells, int first_component, int components) const;

 private:
  box slab(cell direction, int distance, int thickness, const box& within) const;

  field_shape shape_;
  field_strides strides_;
  std::int64_t origin_ = 0;
  std::size_t elements_ = 0;
};

}  // namespace cuvette
