#pragma once

#include <vector>

#include "simt/regions.hpp"

namespace cuvette::detail::cpu {

/// Around each allocation. So wide that a stray index rarely reaches another buffer, it costs only
/// address space.
inline constexpr std::size_t allocation_margin = std::size_t{64} << 20;

/// The allocations that exist now.
std::vector<simt::region> allocated_regions();

}  // namespace cuvette::detail::cpu
