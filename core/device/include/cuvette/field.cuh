#pragma once

#include <cuvette/field.hpp>
#include <cuvette/kernel.cuh>

namespace cuvette {

template <class T>
__device__ bool field_accessor<T>::valid() const {
  return box{{}, cells_.size}.contains(thread_cell());
}

template <class T>
__device__ cell field_accessor<T>::position() const {
  const cell own = thread_cell();
  return {cells_.first.x + own.x, cells_.first.y + own.y, cells_.first.z + own.z};
}

template <class T>
__device__ T& field_accessor<T>::neighbour(int dx, int dy, int dz, int component) const {
  // In two steps, so that all of a kernel's calls share the first.
  const cell own = thread_cell();
  T* centre = first_ + (own.x * strides_.x + own.y * strides_.y + own.z * strides_.z);
  return centre[dx * strides_.x + dy * strides_.y + dz * strides_.z + component * strides_.component];
}

}  // namespace cuvette
