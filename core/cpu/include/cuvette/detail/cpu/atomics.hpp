#pragma once

#include <cuvette/detail/cpu/executor.hpp>

#include <type_traits>

namespace cuvette::detail::cpu {

template <memory_operation Kind, memory_scope Scope, class T, class Change>
T atomic(T* address, Change change) {
  const T old = from_bits<T>(begin_atomic(address, sizeof(T), Kind, Scope));
  end_atomic(address, sizeof(T), to_bits(static_cast<T>(change(old))));
  return old;
}

/// Integer atomics wrap around, where signed overflow in C++ is undefined.
template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    using bits = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<bits>(a) + static_cast<bits>(b));
  } else {
    return a + b;
  }
}

template <class T>
concept atomic_integer = std::is_integral_v<T> && sizeof(T) >= 4;

template <class T>
concept atomic_number = atomic_integer<T> || !std::is_integral_v<T>;

}  // namespace cuvette::detail::cpu

#define CUVETTE_SCOPED(name, scope, constraint, kind, result)     \
  template <cuvette::detail::cpu::constraint T>                   \
  T name(T* address, std::type_identity_t<T> value) {             \
    using namespace cuvette::detail::cpu;                         \
    return atomic<memory_operation::kind, memory_scope::scope>(   \
        address, [&]([[maybe_unused]] T old) { return result; }); \
  }
#define CUVETTE_ATOMIC(name, ...)                  \
  CUVETTE_SCOPED(name, device, __VA_ARGS__)        \
  CUVETTE_SCOPED(name##_block, block, __VA_ARGS__) \
  CUVETTE_SCOPED(name##_system, device, __VA_ARGS__)

CUVETTE_ATOMIC(atomicAdd, atomic_number, atomic_update, wrapping_sum(old, value))
CUVETTE_ATOMIC(atomicSub, atomic_integer, atomic_update,
               wrapping_sum(wrapping_sum<T>(old, ~value), T{1}))
CUVETTE_ATOMIC(atomicExch, atomic_number, atomic_exchange, value)
CUVETTE_ATOMIC(atomicMin, atomic_integer, atomic_update, value < old ? value : old)
CUVETTE_ATOMIC(atomicMax, atomic_integer, atomic_update, value > old ? value : old)
CUVETTE_ATOMIC(atomicAnd, atomic_integer, atomic_update, value& old)
CUVETTE_ATOMIC(atomicOr, atomic_integer, atomic_update, old | value)
CUVETTE_ATOMIC(atomicXor, atomic_integer, atomic_update, old ^ value)
CUVETTE_ATOMIC(atomicInc, atomic_integer, atomic_update, old >= value ? 0 : old + 1)
CUVETTE_ATOMIC(atomicDec, atomic_integer, atomic_update, old == 0 || old > value ? value : old - 1)

#define CUVETTE_SWAP(name, scope)                                                       \
  template <class T>                                                                    \
    requires std::is_integral_v<T>                                                      \
  T name(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) { \
    using namespace cuvette::detail::cpu;                                               \
    return atomic<memory_operation::compare_and_swap, memory_scope::scope>(             \
        address, [&](T old) { return old == expected ? value : old; });                 \
  }

CUVETTE_SWAP(atomicCAS, device)
CUVETTE_SWAP(atomicCAS_block, block)
CUVETTE_SWAP(atomicCAS_system, device)

#undef CUVETTE_SCOPED
#undef CUVETTE_ATOMIC
#undef CUVETTE_SWAP
