#pragma once

#include "ptx/syntax/types.hpp"

// Global and constant memory and a kernel's parameters have the host's kind of address. The generic
// addresses of the other spaces lie in windows that no process can map.
namespace cuvette::detail::ptx {

inline constexpr u64 shared_window = 0xFFFF'8001'0000'0000;
inline constexpr u64 local_window = 0xFFFF'9000'0000'0000;
inline constexpr u64 code_window = 0xFFFF'A000'0000'0000;

constexpr bool is_shared(u64 generic) { return generic - shared_window < u64{1} << 32; }
constexpr bool is_local(u64 generic) { return generic - local_window < u64{1} << 44; }

/// As on a GPU, a shared address has its block's rank in the cluster above its offset.
inline constexpr int rank_shift = 24;
inline constexpr u32 offset_bits = (1 << rank_shift) - 1;

/// An address that has strayed below its block's memory still counts as that block's.
constexpr u32 rank_of(u64 shared) {
  return (static_cast<u32>(shared) + offset_bits / 2) >> rank_shift;
}

constexpr u64 window_of(state_space space) {
  return space == state_space::shared  ? shared_window
         : space == state_space::local ? local_window
                                       : 0;
}

/// A local address names a call by its depth, an object of that, and a byte of its local memory. So
/// an index that leaves its array is seen, even if it lands in the next.
struct local_address {
  static constexpr int object_shift = 22;
  static constexpr u64 most_objects = 1 << (32 - object_shift);
  static constexpr s64 origin = 1 << 21;  ///< of the offset, with room to stray both ways

  u64 depth;
  u64 object;
  s64 offset;

  static constexpr local_address of(u64 bits) {
    return {bits >> 32, bits >> object_shift & (most_objects - 1),
            static_cast<s64>(bits & ((1 << object_shift) - 1)) - origin};
  }
  constexpr u64 bits() const { return depth << 32 | object << object_shift | (offset + origin); }
};

}  // namespace cuvette::detail::ptx
