#pragma once

#include <cuvette/detail/simt.hpp>

#include <cstddef>
#include <cstdint>

// What a running kernel asks of the executor. Any of these may switch to another of its threads.
namespace cuvette::detail::cpu {

using simt::memory_operation;
using simt::memory_scope;
using simt::warp_operation;

/// Waits for the block's live threads, and returns how many of them voted yes.
int barrier(bool vote);

/// Waits for the lanes of `mask`. `source` is the lane whose value a shuffle takes.
std::uint64_t warp_collective(warp_operation operation, unsigned mask, std::uint64_t value = 0,
                              int source = 0);
int lane();

/// The two halves of an atomic. No other thread runs between them.
std::uint64_t begin_atomic(const void* address, std::size_t size, memory_operation kind,
                           memory_scope scope);
void end_atomic(void* address, std::size_t size, std::uint64_t value);

void fence(memory_scope scope);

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
