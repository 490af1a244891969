#pragma once

#include <cuvette/field.hpp>
#include <cuvette/kernel.cuh>

namespace cuvette {
namespace detail {

/// `thread_cell` in 32 bits, which halves the address arithmetic. A field's sides are under 2^32.
__device__ inline uint3 narrow_thread_cell() {
  return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
          blockIdx.z * blockDim.z + threadIdx.z};
}

}  // namespace detail

template <class T>
__device__ bool field_accessor<T>::valid() const {
  const uint3 own = detail::narrow_thread_cell();
  // Without short cuts, which would cost a second branch.
  return (int{own.x < width_} & int{own.y < height_} & int{own.z < depth_}) != 0;
}

template <class T>
__device__ cell field_accessor<T>::position() const {
  const uint3 own = detail::narrow_thread_cell();
  return {corner_.x + own.x, corner_.y + own.y, corner_.z + own.z};
}

template <class T>
__device__ T& field_accessor<T>::neighbour(int dx, int dy, int dz, int component) const {
  using byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  // In two steps, so that all of a kernel's calls share the first.
  const uint3 own = detail::narrow_thread_cell();
  byte* centre =
      reinterpret_cast<byte*>(first_) + own.x * bytes_.x + own.y * bytes_.y + own.z * bytes_.z;
#ifdef __CUDA_ARCH__
  // Or nvcc would add the field's address anew for each neighbour.
  asm("" : "+l"(centre));
  __builtin_assume(__isGlobal(centre));
#endif
  return *reinterpret_cast<T*>(
      centre + (dx * bytes_.x + dy * bytes_.y + dz * bytes_.z + component * bytes_.component));
}

}  // namespace cuvette
