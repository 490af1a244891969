#pragma once

#include <cuvette/device.hpp>

#include <string>

namespace cuvette::detail::backend {

/// What a compiled kernel needs. The CPU backend knows only `max_threads`.
struct kernel_resources {
  int max_threads = 0;  ///< in a block, by launch bounds or registers
  int registers = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t local_bytes = 0;  ///< a thread's stack: spilled registers and indexed local arrays
};

/// "256" or "32x8".
std::string to_string(extent size);

/// Each throws a `launch_error` that names the limit.
void require_device_accepts(const geometry& shape, const device_properties& limits = device());
void require_kernel_accepts(const geometry& shape, const kernel_resources& kernel,
                            const device_properties& limits = device());

/// Throws `launch_error` unless the cluster divides the grid.
void require_whole_clusters(extent cluster, extent grid);

}  // namespace cuvette::detail::backend
