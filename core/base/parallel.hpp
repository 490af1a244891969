#pragma once

#include <cuvette/detail/function_ref.hpp>

#include <cstddef>
#include <cstdint>

namespace cuvette::detail {

/// Calls `body(begin, end)` on pieces of [0, count), on all cores if there is enough to share.
/// Each piece begins at a multiple of 2^19. Rethrows an exception from `body`.
void parallel_for(std::size_t count, function_ref<void(std::size_t, std::size_t)> body);

/// Repeats eight bytes over host memory that is aligned to eight.
void repeat_pattern(void* to, std::uint64_t pattern, std::size_t bytes);

/// A digest of host memory. Any change alters it, but for a chance of 2^-64.
std::uint64_t host_checksum(const void* address, std::size_t bytes);

}  // namespace cuvette::detail
