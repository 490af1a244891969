#include "ptx/machine/tensor_map.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace cuvette::detail::ptx {

type tensor_map::element() const {
  constexpr std::array names{"u8",  "u16", "u32",  "s32", "u64", "s64", "f16",
                             "f32", "f64", "bf16", "f32", "f32", "f32"};
  return type_named(names.at(static_cast<std::size_t>(elements))).value();
}

u32 tensor_map::box_bytes() const {
  u64 bytes = element().bytes();
  for (std::size_t side = 0; side < rank; ++side) bytes *= count(side);
  return static_cast<u32>(std::min<u64>(bytes, UINT32_MAX));
}

std::string tensor_map::flaw() const {
  if (elements >= data::end) return "its data type is none that Hopper has";
  if (rank < 1 || rank > most_sides) return "its rank is not 1 to 5";
  if (swizzle > 3) return "its swizzle is none that Hopper has";
  if (address % 16 != 0)
    return fmt::format("its address is {} past a multiple of 16", address % 16);
  for (std::size_t i = 0; i < rank; ++i) {
    if (sides[i] < 1 || sides[i] > u64{1} << 32)
      return fmt::format("globalDim[{}] is {}, and not 1 to 2^32", i, sides[i]);
    if (box[i] < 1 || box[i] > 256) return fmt::format("boxDim[{}] is not 1 to 256", i);
    if (steps[i] < 1 || steps[i] > 8) return fmt::format("elementStrides[{}] is not 1 to 8", i);
    if (i > 0 && (strides[i - 1] % 16 != 0 || strides[i - 1] >> 40 != 0)) {
      return fmt::format("globalStrides[{}] is {} bytes, and no multiple of 16 below 2^40", i - 1,
                         strides[i - 1]);
    }
  }
  const std::size_t line = box[0] * element().bytes();
  if (line % 16 != 0)
    return fmt::format("a line of its box has {} bytes, which is no multiple of 16", line);
  if (swizzle != 0 && line > 16U << swizzle)
    return fmt::format("a line of its box has {} bytes, and its swizzle only {}", line,
                       16 << swizzle);
  if (box_bytes() > 228 * 1024) return "its box is larger than all shared memory";
  if (fills_with_nan && element().is_integer()) return "it fills integers with NaN";
  return {};
}

std::vector<std::function<std::string()>>& tensor_map_origins() {
  static auto* const all =
      new std::vector<std::function<std::string()>>;  // a program may launch from its destructors
  return *all;
}

box_pieces pieces_of(const tensor_map& map, std::span<const s32> corner, u32 shared, bool is_load) {
  const auto unit = static_cast<s64>(map.element().bytes());
  const auto line = static_cast<u32>(map.box[0] * unit);
  const u32 pitch = map.swizzle != 0 ? 16U << map.swizzle : line;
  const s64 end = static_cast<s64>(map.sides[0]) * unit;
  u32 lines = 1;
  for (std::size_t side = 1; side < map.rank; ++side) lines *= map.count(side);
  box_pieces all;
  for (u32 number = 0; number < lines; ++number) {
    u64 start = map.address;
    bool is_within = true;
    for (u32 side = 1, rest = number; side < map.rank; rest /= map.count(side++)) {
      const auto index =
          static_cast<u64>(s64{corner[side]} + s64{rest % map.count(side)} * map.steps[side]);
      is_within &= index < map.sides[side];
      start += index * map.strides[side - 1];
    }
    for (u32 at = 0; at < line; at += 16) {
      const u32 place = swizzled(shared + number * pitch + at, map.swizzle);
      const s64 offset = corner[0] * unit + at;
      all.whole.push_back({place, 16});
      if (!is_within || offset < 0 || offset >= end) continue;
      const auto size = static_cast<std::size_t>(is_load ? std::min<s64>(end - offset, 16) : 16);
      all.global.push_back({start + offset, size});
      all.shared.push_back({place, size});
    }
  }
  return all;
}

}  // namespace cuvette::detail::ptx
