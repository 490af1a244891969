#pragma once

#include <cuvette/kernel.cuh>

namespace cuvette {
namespace detail {

/// One side of an extent, from any integer type.
struct side {
  template <class Integer>
    requires std::is_integral_v<Integer>
  side(Integer value) : length(static_cast<std::int64_t>(value)) {}

  std::int64_t length;
};

/// Sets the grid as a field indexing does, and reaches the kernel as an extent.
struct covered_extent {
  using accessor_type = extent;

  extent cells;
  extent shape() const { return cells; }
  operator extent() const { return cells; }
};

template <std::size_t Dimensions, class Body, class... Args>
__global__ void for_each_kernel(extent size, Body body, Args... args) {
  // Checked here, because on the host nvcc puts a stand-in for a __device__ lambda. Only a lambda
  // without captures can be assigned.
  static_assert(std::is_copy_assignable_v<Body> || std::is_aggregate_v<Body>,
                "cuvette: a lambda for for_each must capture nothing, since 'this' and references "
                "mean nothing on the device; pass what it needs as arguments");
  const cell at = thread_cell();
  if (at.x >= size.x || at.y >= size.y || at.z >= size.z) return;
  if constexpr (Dimensions == 1) {
    body(at.x, args...);
  } else if constexpr (Dimensions == 2) {
    body(at.x, at.y, args...);
  } else {
    body(at.x, at.y, at.z, args...);
  }
}

template <class T>
constexpr bool goes_by_value() {
  static_assert(!std::is_pointer_v<std::decay_t<const T>>,
                "cuvette: for_each takes no pointers, since 'this' or another host address would "
                "crash the kernel; pass the object by value, or a span");
  static_assert(std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<std::decay_t<T>>,
                "cuvette: for_each copies its arguments to the device, and an owner cannot be "
                "copied; pass its view()");
  return true;
}

template <class Method>
constexpr bool is_const_method = false;
template <class Result, class Object, class... Params, bool NoExcept>
constexpr bool is_const_method<Result (Object::*)(Params...) const noexcept(NoExcept)> = true;

template <auto Method, class Object>
struct method_call {
  Object object;

  template <class... Args>
  __device__ void operator()(Args&... args) {
    (object.*Method)(args...);
  }
};

}  // namespace detail

/// Queues `body(x, args…)`, `body(x, y, args…)` or `body(x, y, z, args…)` for each point of `size`,
/// which is `{width}`, `{width, height}` or `{width, height, depth}`. The body is a `__device__`
/// lambda without captures, or a function object. Everything is copied to the device.
template <std::size_t Dimensions, class Body, class... Args>
void for_each(const detail::side (&size)[Dimensions], stream_view on, const Body& body,
              const Args&... args) {
  static_assert(Dimensions <= 3, "cuvette: an extent has one, two or three sides");
  static_assert((detail::goes_by_value<Args>() && ...));
  detail::covered_extent points{size[0].length};
  if constexpr (Dimensions > 1) points.cells.y = size[1].length;
  if constexpr (Dimensions > 2) points.cells.z = size[2].length;
  make_kernel(detail::for_each_kernel<Dimensions, Body, Args...>).launch(on, points, body, args...);
}

/// The same for a `__device__` member function, on a copy of `object`.
template <auto Method, std::size_t Dimensions, class Object, class... Args>
  requires std::is_member_function_pointer_v<decltype(Method)>
void for_each(const detail::side (&size)[Dimensions], stream_view on, const Object& object,
              const Args&... args) {
  static_assert(detail::goes_by_value<Object>());
  // On both backends, so that what builds without a GPU builds with one.
  static_assert(!detail::is_const_method<decltype(Method)>,
                "cuvette: nvcc cannot name a const method in a kernel; drop the const, since the "
                "method runs on a copy, or call it from a lambda");
  cuvette::for_each(size, on, detail::method_call<Method, Object>{object}, args...);
}

}  // namespace cuvette
