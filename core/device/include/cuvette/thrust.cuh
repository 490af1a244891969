#pragma once

// Between Cuvette and Thrust. No other header includes this one, which adds seconds to a build.

#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>

#include <cuvette/buffer.hpp>

namespace cuvette {

/// A vector's memory as a span, without a copy. `buffer<T>(view(vector))` makes one.
template <class T, class Allocator>
span<T> view(thrust::device_vector<T, Allocator>& vector) {
  return {thrust::raw_pointer_cast(vector.data()), vector.size()};
}

template <class T, class Allocator>
span<const T> view(const thrust::device_vector<T, Allocator>& vector) {
  return {thrust::raw_pointer_cast(vector.data()), vector.size()};
}

template <class T, class Allocator>
void view(thrust::device_vector<T, Allocator>&&) = delete;  // it would outlive its memory

/// Iterators for Thrust's algorithms over a buffer, or a span in device memory, without a copy.
template <class Range>
auto thrust_begin(Range&& range) {
  return thrust::device_pointer_cast(range.data());
}

template <class Range>
auto thrust_end(Range&& range) {
  return thrust_begin(range) + range.size();
}

/// A copy of a buffer, or of a span in device memory.
template <class Range>
auto to_device_vector(const Range& range) {
  return thrust::device_vector<typename Range::value_type>(thrust_begin(range), thrust_end(range));
}

}  // namespace cuvette
