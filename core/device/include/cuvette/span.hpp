#pragma once

#include <cuvette/host_device.hpp>

#include <cstddef>
#include <type_traits>

namespace cuvette {

/// Borrows contiguous elements, in host or device memory. Kernels take it by value.
template <class T>
class span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  span() = default;
  CUVETTE_HOST_DEVICE constexpr span(T* data, std::size_t size) : data_(data), size_(size) {}

  template <class U>
    requires std::is_same_v<const U, T>
  CUVETTE_HOST_DEVICE constexpr span(span<U> other) : data_(other.data()), size_(other.size()) {}

  CUVETTE_HOST_DEVICE constexpr T& operator[](std::size_t i) const { return data_[i]; }
  CUVETTE_HOST_DEVICE constexpr T* data() const { return data_; }
  CUVETTE_HOST_DEVICE constexpr std::size_t size() const { return size_; }
  CUVETTE_HOST_DEVICE constexpr std::size_t size_bytes() const { return size_ * sizeof(T); }
  CUVETTE_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }
  CUVETTE_HOST_DEVICE constexpr T* begin() const { return data_; }
  CUVETTE_HOST_DEVICE constexpr T* end() const { return data_ + size_; }

  CUVETTE_HOST_DEVICE constexpr span subspan(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }

  /// The same bytes as whole elements of a wider type, such as `float4`; a remainder is left out.
  /// The data must be aligned for that type, as a buffer's start is.
  template <class Wide>
  CUVETTE_HOST_DEVICE auto as() const {
    using element = std::conditional_t<std::is_const_v<T>, const Wide, Wide>;
    return span<element>(reinterpret_cast<element*>(data_), size_bytes() / sizeof(Wide));
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace cuvette
