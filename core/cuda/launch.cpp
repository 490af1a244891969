#include <cuvette/stream.hpp>

#include <unordered_map>

#include "cuda/status.hpp"
#include "device/limits.hpp"

namespace cuvette::detail::backend {

using cuda::check;

void synchronize(stream_view on) { check(cudaStreamSynchronize(on)); }
void synchronize() { check(cudaDeviceSynchronize()); }

CUstream_st* create_stream() {
  cudaStream_t handle = nullptr;
  check(cudaStreamCreate(&handle));
  return handle;
}

void destroy_stream(CUstream_st* handle) noexcept { cuda::ignore(cudaStreamDestroy(handle)); }

kernel_resources inspect(const erased_kernel& kernel) {
  cudaFuncAttributes about{};
  check(cudaFuncGetAttributes(&about, kernel.function));
  return {.max_threads = about.maxThreadsPerBlock,
          .registers = about.numRegs,
          .static_shared_bytes = about.sharedSizeBytes,
          .local_bytes = about.localSizeBytes};
}

double occupancy(const erased_kernel& kernel, const geometry& shape) {
  const auto threads = static_cast<int>(shape.block.count());
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.function, threads,
                                                      shape.shared_bytes));
  return 32.0 * blocks * ceil_div(threads, 32) /
         cuda::attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
}

void launch(const erased_kernel& kernel, const geometry& shape, void** arguments, stream_view on) {
  require_device_accepts(shape);
  const auto attempt = [&] {
    return cudaLaunchKernel(kernel.function, to_unsigned<dim3>(shape.grid),
                            to_unsigned<dim3>(shape.block), arguments, shape.shared_bytes, on);
  };
  // No attempt that is sure to fail, which compute-sanitizer would report.
  thread_local std::unordered_map<const void*, std::size_t> opted_in;
  if (shape.shared_bytes <= std::size_t{48} * 1024 ||
      shape.shared_bytes <= opted_in[kernel.function]) {
    if (attempt() == cudaSuccess) return;
    cudaGetLastError();
  }

  // Only such a launch pays for looking at the kernel. Either it passes a limit, which gets named,
  // or it has yet to opt in to more than 48 KiB of shared memory.
  require_kernel_accepts(shape, inspect(kernel));
  check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shape.shared_bytes)));
  opted_in[kernel.function] = shape.shared_bytes;
  check(attempt());
}

void check_foreign_launches() {
  const cudaError_t status = cudaGetLastError();
  // CUDA 13 reports a bad `<<<>>>` geometry as an invalid value.
  check(status == cudaErrorInvalidValue ? cudaErrorInvalidConfiguration : status);
}

}  // namespace cuvette::detail::backend
