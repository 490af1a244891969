#pragma once

#include <array>
#include <map>

#include "ptx/syntax/types.hpp"

namespace cuvette::detail::ptx {

enum class texture_border : u8 { wrap, clamp, mirror, border };

/// What a texture or surface object stands for.
struct texture_object {
  u64 address = 0;
  std::array<s64, 3> size{1, 1, 1};  ///< in texels; the last counts layers and faces too
  u64 pitch = 0;                     ///< of a row, in bytes
  type channel{};
  int channels = 1;
  bool is_linear_memory = false;  ///< and so gives zero outside
  std::array<texture_border, 3> borders{};
  std::array<float, 4> border_colour{};
  bool interpolates = false;
  bool normalized_coordinates = false;
  bool normalized_values = false;

  std::size_t texel_bytes() const { return channel.bytes() * channels; }
  u64 address_of(s64 byte, s64 y, s64 z) const {
    return address + (z * size[1] + y) * pitch + byte;
  }
};

/// By handle.
inline std::map<u64, texture_object>& texture_objects() {
  static auto* const all = new std::map<u64, texture_object>;
  return *all;
}

}  // namespace cuvette::detail::ptx
