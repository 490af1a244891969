#pragma once

#include <cstddef>
#include <cstdint>

// What a running kernel asks of the executor. Any of these may switch to another of its threads.
namespace cuvette::detail::cpu {

/// Waits for the block's live threads, and returns how many of them voted yes.
int barrier(bool vote);

enum class warp_operation : std::uint8_t {
  sync,
  shuffle,
  ballot,
  active_mask,
  match,
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor
};

/// Waits for the lanes of `mask`. `source` is the lane whose value a shuffle takes.
std::uint64_t warp_collective(warp_operation operation, unsigned mask, std::uint64_t value = 0,
                              int source = 0);
int lane();

enum class atomic_kind : std::uint8_t { update, exchange, compare_and_swap };

enum class fence_scope : std::uint8_t { block, device };

/// The two halves of an atomic. No other thread runs between them.
std::uint64_t begin_atomic(const void* address, std::size_t size, atomic_kind kind,
                           fence_scope scope);
void end_atomic(void* address, std::size_t size, std::uint64_t value);

void fence(fence_scope scope);

/// Lets the block's other threads run.
void yield();

[[noreturn]] void trap();

std::int64_t nanoseconds();

template <class T>
std::uint64_t to_bits(T value) {
  static_assert(sizeof(T) <= 8, "cuvette: shuffles and atomics take at most 8 bytes");
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
T from_bits(std::uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

}  // namespace cuvette::detail::cpu
