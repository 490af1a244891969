#pragma once

#include <cuvette/detail/cpu/executor.hpp>

#include <concepts>

// Barriers, fences and the warp's collective operations.

namespace cuvette::detail::cpu {

template <class T>
T shuffle(unsigned mask, T value, int source) {
  return from_bits<T>(warp_collective(warp_operation::shuffle, mask, to_bits(value), source));
}

/// The first lane of this lane's group, when a warp is cut into groups of `width`.
inline int group_start(int width) { return lane() & ~(width - 1); }

template <warp_operation Operation, std::integral T>
T reduce(unsigned mask, T value) {
  return static_cast<T>(warp_collective(Operation, mask, static_cast<std::int64_t>(value)));
}

inline unsigned ballot(unsigned mask, bool vote) {
  return static_cast<unsigned>(warp_collective(warp_operation::ballot, mask, vote ? 1 : 0));
}

}  // namespace cuvette::detail::cpu

inline void __syncthreads() { cuvette::detail::cpu::barrier(false); }
inline int __syncthreads_count(int vote) { return cuvette::detail::cpu::barrier(vote != 0); }
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0 ? 1 : 0; }
inline int __syncthreads_and(int vote) {
  return __syncthreads_count(vote == 0 ? 1 : 0) == 0 ? 1 : 0;
}

inline void __threadfence_block() {
  cuvette::detail::cpu::fence(cuvette::detail::cpu::memory_scope::block);
}
inline void __threadfence() {
  cuvette::detail::cpu::fence(cuvette::detail::cpu::memory_scope::device);
}
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned /*nanoseconds*/) { cuvette::detail::cpu::yield(); }
[[noreturn]] inline void __trap() { cuvette::detail::cpu::trap(); }

/// The emulated clock ticks once a nanosecond.
inline long long clock64() { return cuvette::detail::cpu::nanoseconds(); }

inline void __syncwarp(unsigned mask = 0xFFFFFFFF) {
  cuvette::detail::cpu::warp_collective(cuvette::detail::cpu::warp_operation::sync, mask);
}

inline unsigned __activemask() {
  using namespace cuvette::detail::cpu;
  return static_cast<unsigned>(warp_collective(warp_operation::active_mask, 0xFFFFFFFF));
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return cuvette::detail::cpu::ballot(mask, vote != 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0 ? 1 : 0; }
inline int __all_sync(unsigned mask, int vote) {
  return cuvette::detail::cpu::ballot(mask, vote == 0) == 0 ? 1 : 0;
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  using namespace cuvette::detail::cpu;
  return shuffle(mask, value, group_start(width) + (source & (width - 1)));
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  using namespace cuvette::detail::cpu;
  const int source = lane() - static_cast<int>(delta % 32);
  return shuffle(mask, value, source < group_start(width) ? lane() : source);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  using namespace cuvette::detail::cpu;
  const int source = lane() + static_cast<int>(delta % 32);
  return shuffle(mask, value, source >= group_start(width) + width ? lane() : source);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lane_mask, int width = 32) {
  using namespace cuvette::detail::cpu;
  const int source = lane() ^ (lane_mask & 31);  // may reach an earlier group, never a later one
  return shuffle(mask, value, source >= group_start(width) + width ? lane() : source);
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  using namespace cuvette::detail::cpu;
  return static_cast<unsigned>(warp_collective(warp_operation::match, mask, to_bits(value)));
}

template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {
  const unsigned equal = __match_any_sync(mask, value);
  *all_equal = equal == __ballot_sync(mask, 1) ? 1 : 0;
  return *all_equal != 0 ? equal : 0;
}

#define CUVETTE_WARP_REDUCTION(name, operation)                                                  \
  template <std::integral T>                                                                     \
  T name(unsigned mask, T value) {                                                               \
    return cuvette::detail::cpu::reduce<cuvette::detail::cpu::warp_operation::operation>(mask,   \
                                                                                         value); \
  }

CUVETTE_WARP_REDUCTION(__reduce_add_sync, add)
CUVETTE_WARP_REDUCTION(__reduce_min_sync, min)
CUVETTE_WARP_REDUCTION(__reduce_max_sync, max)
CUVETTE_WARP_REDUCTION(__reduce_and_sync, bit_and)
CUVETTE_WARP_REDUCTION(__reduce_or_sync, bit_or)
CUVETTE_WARP_REDUCTION(__reduce_xor_sync, bit_xor)

#undef CUVETTE_WARP_REDUCTION
