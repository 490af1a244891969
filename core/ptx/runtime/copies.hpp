#pragma once

#include "ptx/runtime/timeline.hpp"

struct cudaArray {  // NOLINT(readability-identifier-naming)
  cuvette::detail::ptx::u64 address;
  cudaChannelFormatDesc format;
  cudaExtent size;  ///< in texels; 0 for a side that it lacks
  unsigned flags;

  std::size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  std::size_t pitch() const { return size.width * texel_bytes(); }
  std::size_t rows() const { return std::max<std::size_t>(size.height, 1); }
};

namespace cuvette::detail::ptx {

/// Rows of memory, and slices of rows.
struct pitched {
  u64 address;
  std::size_t pitch = 0;
  std::size_t slice = 0;
};

struct copy_request {
  pitched to, from;
  cudaExtent size;  ///< its width in bytes
  cudaMemcpyKind kind = cudaMemcpyDefault;

  /// Throws a `status` if the runtime would refuse it, with a finding if it leaves its buffer.
  operation checked() const;
};

copy_request copy_of(const cudaMemcpy3DParms& how);

/// Repeats the lowest `unit` bytes of `pattern`.
operation checked_fill(pitched to, cudaExtent size, u64 pattern, std::size_t unit = 1);

/// Where this process has some bytes, which an operation uses as a whole.
std::byte* use_bytes(u64 address, std::size_t size, footprint::use how, footprint* touched);

/// Throws a `status`, with a finding, unless they lie within one allocation. `user` is as in "a
/// copy".
void require_on_device(u64 address, std::size_t size, const char* verb, const char* user);

}  // namespace cuvette::detail::ptx
