#pragma once

// What a file with kernels needs. Under a host compiler it brings in the emulation of CUDA.

#ifdef __CUDACC__
#define CUVETTE_GPU 1
#else
#define CUVETTE_GPU 0
#endif

#include <cuda_runtime.h>

#include <cuvette/buffer.hpp>
#include <cuvette/device.hpp>
#include <cuvette/kernel.hpp>

#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>

namespace cuvette {

/// Throws a `device_error` with CUDA's text for the status, unless that is success.
inline void require_success(cudaError_t status) {
  if (status != cudaSuccess) detail::fail_on_device(cudaGetErrorString(status), status);
}

/// This thread's place along x in the whole grid. It does not wrap at 2^32.
__device__ inline std::size_t thread_index() {
  return static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// The number of threads along x in the whole grid: the step of a grid-stride loop.
__device__ inline std::size_t thread_count() {
  return static_cast<std::size_t>(gridDim.x) * blockDim.x;
}

/// This thread's place in the whole grid, along all three axes.
__device__ inline cell thread_cell() {
  return {static_cast<std::int64_t>(thread_index()), blockIdx.y * blockDim.y + threadIdx.y,
          blockIdx.z * blockDim.z + threadIdx.z};
}

}  // namespace cuvette
