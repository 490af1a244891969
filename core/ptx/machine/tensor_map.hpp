#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "ptx/syntax/types.hpp"
#include "simt/events.hpp"

namespace cuvette::detail::ptx {

/// What a `CUtensorMap` holds here. Its layout is opaque to programs.
struct tensor_map {
  static constexpr std::size_t room = 128;
  static constexpr std::size_t most_sides = 5;
  static constexpr u64 signature = 0x7061'6D5F'0000'0000;

  /// In the order of `CUtensorMapDataType`.
  enum class data : u8 {
    u8,
    u16,
    u32,
    s32,
    u64,
    s64,
    f16,
    f32,
    f64,
    bf16,
    f32_ftz,
    tf32,
    tf32_ftz,
    end
  };

  u64 address = 0;
  u64 mark = signature;  ///< CuTe clears a bit in its low half, against a fault of some drivers
  std::array<u64, most_sides - 1> strides{};  ///< in bytes, from the second side on
  std::array<u64, most_sides> sides{};
  std::array<u16, most_sides> box{};
  std::array<u8, most_sides> steps{};
  u8 rank = 0;
  data elements = data::u8;
  u8 swizzle = 0;  ///< 1, 2 and 3 stand for lines of 32, 64 and 128 bytes
  bool fills_with_nan = false;
  u32 origin = 0;  ///< among `tensor_map_origins`

  type element() const;
  bool flushes() const { return elements == data::f32_ftz || elements == data::tf32_ftz; }

  /// Why the driver would refuse it; empty if it would not.
  std::string flaw() const;

  /// In elements, along each side.
  u32 count(std::size_t side) const { return (box[side] + steps[side] - 1) / steps[side]; }
  u32 box_bytes() const;
};
static_assert(sizeof(tensor_map) <= tensor_map::room);

/// For each place that has encoded a map: " at main.cu:7", or nothing. It takes a while to find.
std::vector<std::function<std::string()>>& tensor_map_origins();

/// Where a byte of shared memory lies under a swizzle of 0 to 3, as for a map. `shift` is the line
/// of 128 bytes with which the pattern starts.
constexpr u32 swizzled(u32 address, u32 swizzle, u32 shift = 0) {
  return address ^ (((address >> 7) - shift) & ((1U << swizzle) - 1)) << 4;
}

/// The pieces of a copy of one box, of at most 16 bytes each.
struct box_pieces {
  std::vector<simt::byte_range> global, shared;  ///< in pairs, as far as it lies within the tensor
  std::vector<simt::byte_range> whole;           ///< of shared memory
};

/// A load ends with the tensor's row, but a store writes all of a piece that starts within it.
box_pieces pieces_of(const tensor_map& map, std::span<const s32> corner, u32 shared, bool is_load);

}  // namespace cuvette::detail::ptx
