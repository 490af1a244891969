#pragma once

#include <cuvette/detail/cpu/executor.hpp>

#include <type_traits>

namespace cuvette::detail::cpu {

template <atomic_kind Kind = atomic_kind::update, class T, class Change>
T atomic(T* address, Change change) {
  const T old = from_bits<T>(begin_atomic(address, sizeof(T), Kind));
  end_atomic(address, sizeof(T), to_bits(static_cast<T>(change(old))));
  return old;
}

/// Integer atomics wrap around, where signed overflow in C++ is undefined.
template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

template <class T>
concept atomic_integer = std::is_integral_v<T> && sizeof(T) >= 4;

template <class T>
concept atomic_number = atomic_integer<T> || !std::is_integral_v<T>;

}  // namespace cuvette::detail::cpu

// The scoped forms differ from the plain one only in speed, on a GPU.
#define CUVETTE_ATOMIC(name, constraint, kind, result)                                         \
  template <cuvette::detail::cpu::constraint T>                                                \
  T name(T* address, std::type_identity_t<T> value) {                                          \
    using namespace cuvette::detail::cpu;                                                      \
    return atomic<atomic_kind::kind>(address, [&]([[maybe_unused]] T old) { return result; }); \
  }                                                                                            \
  template <class T>                                                                           \
  T name##_block(T* address, std::type_identity_t<T> value) {                                  \
    return name(address, value);                                                               \
  }                                                                                            \
  template <class T>                                                                           \
  T name##_system(T* address, std::type_identity_t<T> value) {                                 \
    return name(address, value);                                                               \
  }

CUVETTE_ATOMIC(atomicAdd, atomic_number, update, wrapping_sum(old, value))
CUVETTE_ATOMIC(atomicSub, atomic_integer, update, wrapping_sum(wrapping_sum<T>(old, ~value), T{1}))
CUVETTE_ATOMIC(atomicExch, atomic_number, exchange, value)
CUVETTE_ATOMIC(atomicMin, atomic_integer, update, value < old ? value : old)
CUVETTE_ATOMIC(atomicMax, atomic_integer, update, value > old ? value : old)
CUVETTE_ATOMIC(atomicAnd, atomic_integer, update, value& old)
CUVETTE_ATOMIC(atomicOr, atomic_integer, update, old | value)
CUVETTE_ATOMIC(atomicXor, atomic_integer, update, old ^ value)
CUVETTE_ATOMIC(atomicInc, atomic_integer, update, old >= value ? 0 : old + 1)
CUVETTE_ATOMIC(atomicDec, atomic_integer, update, old == 0 || old > value ? value : old - 1)

#undef CUVETTE_ATOMIC

template <class T>
  requires std::is_integral_v<T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  using namespace cuvette::detail::cpu;
  return atomic<atomic_kind::compare_and_swap>(
      address, [&](T old) { return old == expected ? value : old; });
}

template <class T>
T atomicCAS_block(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return atomicCAS(address, expected, value);
}

template <class T>
T atomicCAS_system(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return atomicCAS(address, expected, value);
}
