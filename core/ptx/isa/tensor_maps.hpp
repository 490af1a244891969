#pragma once

#include "ptx/code/context.hpp"
#include "ptx/machine/tensor_map.hpp"

namespace cuvette::detail::ptx {

/// The map at a generic address, for one lane's copy of the box at `corner`. Throws a `fault` if
/// there is none, or if that copy may not be made with it.
tensor_map read_tensor_map(const context& c, const instruction& in, u64 address,
                           std::span<const s32> corner, bool loads);

// What a load does to shared memory besides copying. A piece lies at `origin` plus its address.
void fill_box(const tensor_map& map, std::span<const simt::byte_range> pieces, u64 origin);
void convert_box(const tensor_map& map, std::span<const simt::byte_range> pieces, u64 origin);

}  // namespace cuvette::detail::ptx
