#pragma once

#include <cuvette/types.hpp>

#include <cstddef>
#include <cstdint>

namespace cuvette {

/// The tag of `f<E>`, which every experiment has.
struct baseline {};

/// Lists an experiment's other variants: tag types and families.
template <class... Tags>
struct variants {};

namespace detail {

template <std::size_t Size>
struct axis_name {
  char text[Size]{};

  constexpr axis_name(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
};

template <auto... Values>
struct value_list {};

struct family_base {};

}  // namespace detail

/// The values of one template parameter of a family, and its name as an axis.
template <detail::axis_name Name, auto... Values>
struct constants {
  static constexpr auto name = Name;
  using values = detail::value_list<Values...>;
};

/// A variant for each combination of constants that the template's `requires` clause accepts:
/// `family<tiled, constants<"tile", 16, 32>, constants<"unroll", 1, 4>>`.
template <template <auto...> class Tag, class... Axes>
struct family : detail::family_base {
  // For Cuvette's use. They are members because nvcc cannot deduce a constrained `Tag`.
  using axes = types<Axes...>;
  static constexpr std::size_t axis_count = sizeof...(Axes);

  template <auto... Values>
  static Tag<Values...>* member(detail::value_list<Values...>);
  static void* member(...);
};

/// As a variant's `static constexpr` member `launch_bounds`, these become its `__launch_bounds__`.
struct launch_bounds {
  int max_threads = 0;
  int min_blocks = 0;  ///< for each multiprocessor
};

/// As an experiment's `static constexpr` member `default_sizes`, the `n` when none is given.
struct default_sizes {
  std::int64_t gpu = std::int64_t{1} << 26;
  std::int64_t cpu = std::int64_t{1} << 16;  ///< also the limit for the sizes that `check` tries
};

}  // namespace cuvette
