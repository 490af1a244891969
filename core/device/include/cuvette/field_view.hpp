#pragma once

#include <cuvette/field_layout.hpp>
#include <cuvette/span.hpp>

namespace cuvette {

/// A kernel's parameter for a region of a field. Its members, defined in <cuvette/field.cuh>, refer
/// to the calling thread's cell.
template <class T>
class field_accessor;

/// `count` components from number `first`.
struct component_range {
  int first = 0;
  int count = 1;
};

/// A region of a field. As a kernel's argument it becomes a `field_accessor`, and sets the grid.
template <class T>
class field_indexing {
 public:
  using accessor_type = field_accessor<T>;

  field_indexing(T* data, const field_layout& layout, const box& cells, component_range components)
      : strides_(layout.strides()), cells_(cells), components_(components.count) {
    layout.require_inside(cells, components.first, components.count);
    first_ = data + layout.offset(cells.first, components.first);
  }

  extent shape() const { return cells_.size; }

 private:
  template <class>
  friend class field_accessor;

  T* first_ = nullptr;
  field_strides strides_;
  box cells_;
  int components_;
};

/// Borrows a field, in host or device memory.
template <class T>
class field_view {
 public:
  field_view() = default;
  CUVETTE_HOST_DEVICE field_view(T* data, const field_layout& layout)
      : data_(data), layout_(layout) {}

  template <class U>
    requires std::is_same_v<const U, T>
  CUVETTE_HOST_DEVICE field_view(const field_view<U>& other)
      : data_(other.storage().data()), layout_(other.layout()) {}

  CUVETTE_HOST_DEVICE T& operator()(std::int64_t x, std::int64_t y, std::int64_t z,
                                    int component = 0) const {
    return data_[layout_.offset({x, y, z}, component)];
  }

  CUVETTE_HOST_DEVICE const field_layout& layout() const { return layout_; }
  CUVETTE_HOST_DEVICE extent size() const { return layout_.shape().size; }

  /// The whole array, with ghost cells and padding.
  CUVETTE_HOST_DEVICE span<T> storage() const { return {data_, layout_.elements()}; }

  field_indexing<T> over(const box& cells, component_range components) const {
    return {data_, layout_, cells, components};
  }
  field_indexing<T> over(const box& cells) const {
    return over(cells, {0, layout_.shape().components});
  }
  field_indexing<T> interior() const { return over(layout_.interior()); }

 private:
  T* data_ = nullptr;
  field_layout layout_;
};

}  // namespace cuvette
