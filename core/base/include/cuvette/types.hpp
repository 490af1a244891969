#pragma once

#include <type_traits>

namespace cuvette {

/// A list of types.
template <class... Ts>
struct types {
  template <class T>
  static constexpr bool contains = (std::is_same_v<T, Ts> || ...);
};

namespace detail {

/// Fails a `static_assert` only when its template is instantiated.
template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace cuvette
