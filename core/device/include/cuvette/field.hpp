#pragma once

#include <cuvette/buffer.hpp>
#include <cuvette/field_view.hpp>

namespace cuvette {

/// Owns a 3-D field with components and ghost layers in device memory. It starts as zeros.
template <class T>
class field {
 public:
  explicit field(const field_shape& shape)
      : layout_(shape, sizeof(T)), storage_(layout_.elements()) {}

  const field_layout& layout() const { return layout_; }

  /// The whole array, for transfers. On the host, `field_view(data, layout())` indexes a copy.
  buffer<T>& storage() { return storage_; }
  const buffer<T>& storage() const { return storage_; }

  field_view<T> view() { return {storage_.data(), layout_}; }
  field_view<const T> view() const { return {storage_.data(), layout_}; }
  operator field_view<T>() & { return view(); }
  operator field_view<const T>() const& { return view(); }
  operator field_view<const T>() && = delete;  // the view would outlive its memory

  field_indexing<T> interior() { return view().interior(); }
  field_indexing<const T> interior() const { return view().interior(); }

  /// A box from `layout()`, or any other, with all components or a range of them.
  field_indexing<T> over(const box& cells) { return view().over(cells); }
  field_indexing<const T> over(const box& cells) const { return view().over(cells); }
  field_indexing<T> over(const box& cells, component_range range) {
    return view().over(cells, range);
  }
  field_indexing<const T> over(const box& cells, component_range range) const {
    return view().over(cells, range);
  }

 private:
  field_layout layout_;
  buffer<T> storage_;
};

/// The calling thread's cell in a region of a field, and its neighbours. Host code can name this
/// type, to declare a kernel; the members for kernels need <cuvette/field.cuh>.
template <class T>
class field_accessor {
 public:
  template <class U>
    requires std::is_convertible_v<U*, T*>
  field_accessor(const field_indexing<U>& region)
      : first_(region.first_),
        bytes_{region.strides_.x * size, region.strides_.y * size, region.strides_.z * size,
               region.strides_.component * size},
        corner_(region.cells_.first),
        width_(static_cast<unsigned>(region.cells_.size.x)),
        height_(static_cast<unsigned>(region.cells_.size.y)),
        depth_(static_cast<unsigned>(region.cells_.size.z)),
        components_(region.components_) {}

  /// False for the surplus threads at the edges of the grid, which must not use the rest.
  CUVETTE_DEVICE bool valid() const;

  /// In the field's coordinates.
  CUVETTE_DEVICE cell position() const;

  /// Components count from the first of the region's range.
  CUVETTE_DEVICE T& get(int component = 0) const { return neighbour(0, 0, 0, component); }
  CUVETTE_DEVICE T& neighbour(int dx, int dy, int dz, int component = 0) const;
  CUVETTE_DEVICE int components() const { return components_; }

 private:
  static constexpr auto size = static_cast<std::int64_t>(sizeof(T));

  T* first_;
  field_strides bytes_;
  cell corner_;
  unsigned width_;
  unsigned height_;
  unsigned depth_;
  int components_;
};

}  // namespace cuvette
