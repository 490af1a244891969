#pragma once

#include <cuda_runtime_api.h>

#include <source_location>

namespace cuvette::detail::cuda {

[[noreturn]] void throw_status(cudaError_t status, std::source_location where);

/// Throws `launch_error` for what the device refused, and `device_error` for any other failure.
inline void check(cudaError_t status,
                  std::source_location where = std::source_location::current()) {
  if (status != cudaSuccess) throw_status(status, where);
}

/// For destructors, which cannot throw. A lasting fault will fail the next checked call anyway.
inline void ignore(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
}

int attribute(cudaDeviceAttr which);

}  // namespace cuvette::detail::cuda
