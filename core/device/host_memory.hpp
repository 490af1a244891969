#pragma once

#include <cstddef>
#include <cstdint>

// What `fill_pattern` and `checksum` do on a device, for memory of the host.
namespace cuvette::detail::backend {

/// Repeats eight bytes over host memory that is aligned to eight.
void repeat_pattern(void* to, std::uint64_t pattern, std::size_t bytes);

/// A digest of host memory. Any change alters it, but for a chance of 2^-64.
std::uint64_t host_checksum(const void* address, std::size_t bytes);

}  // namespace cuvette::detail::backend
