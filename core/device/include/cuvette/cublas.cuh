#pragma once

// For host variants that call cuBLAS. Include it only where CUVETTE_GPU is set.

#include <cublas_v2.h>

#include <cuvette/kernel.cuh>

namespace cuvette {

/// Throws a `cuvette::error` with cuBLAS's name for the status, unless that is success.
inline void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) detail::fail(cublasGetStatusName(status));
}

/// The program's one cuBLAS handle, set to queue its work on `stream`.
inline cublasHandle_t cublas(stream_view stream) {
  struct owner {
    owner() { require_success(cublasCreate(&handle)); }
    owner(const owner&) = delete;
    owner& operator=(const owner&) = delete;
    ~owner() { cublasDestroy(handle); }

    cublasHandle_t handle = nullptr;
  };
  static const owner only;
  require_success(cublasSetStream(only.handle, stream));
  return only.handle;
}

}  // namespace cuvette
