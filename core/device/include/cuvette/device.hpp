#pragma once

#include <cuvette/geometry.hpp>

#include <cstddef>

namespace cuvette {

/// The device that this program runs kernels on. The defaults are the CPU backend's limits, which
/// are those of compute capability 9.0.
struct device_properties {
  const char* name = "";
  bool emulated = true;
  int multiprocessors = 1;
  int max_threads_per_multiprocessor = 2048;
  int max_threads_per_block = 1024;
  extent max_block{1024, 1024, 64};
  extent max_grid{2147483647, 65535, 65535};
  std::size_t max_shared_bytes = std::size_t{227} * 1024;  ///< static and dynamic, for one block
  std::size_t l2_bytes = 0;
};

/// Throws `device_error` in a program built for the GPU if there is none.
const device_properties& device();

}  // namespace cuvette
