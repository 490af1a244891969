#include <cuvette/error.hpp>
#include <cuvette/stream.hpp>

#include <array>
#include <unordered_map>

#include "base/text.hpp"
#include "cuda/status.hpp"
#include "device/limits.hpp"

namespace cuvette::detail::backend {

using cuda::check;

namespace {

/// A cooperative launch, or one in clusters.
cudaError_t launch_with_attributes(const erased_kernel& kernel, const geometry& shape,
                                   void** arguments, stream_view on) {
  std::array<cudaLaunchAttribute, 2> attributes{};
  cudaLaunchConfig_t how{.gridDim = to_unsigned<dim3>(shape.grid),
                         .blockDim = to_unsigned<dim3>(shape.block),
                         .dynamicSmemBytes = shape.shared_bytes,
                         .stream = on,
                         .attrs = attributes.data(),
                         .numAttrs = 0};
  if (kernel.cooperative) {
    cudaLaunchAttribute& next = attributes.at(how.numAttrs++);
    next.id = cudaLaunchAttributeCooperative;
    next.val.cooperative = 1;
  }
  if (kernel.cluster != extent{}) {
    cudaLaunchAttribute& next = attributes.at(how.numAttrs++);
    next.id = cudaLaunchAttributeClusterDimension;
    next.val.clusterDim = to_unsigned<decltype(next.val.clusterDim)>(kernel.cluster);
  }
  return cudaLaunchKernelExC(&how, kernel.function, arguments);
}

int resident_blocks(const erased_kernel& kernel, const geometry& shape) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, kernel.function, static_cast<int>(shape.block.count()), shape.shared_bytes));
  return blocks;
}

/// Throws `launch_error`, with the limit, if the status refuses a kernel's way of being launched.
void explain_refusal(cudaError_t status, const erased_kernel& kernel, const geometry& shape) {
  if (status == cudaErrorCooperativeLaunchTooLarge) {
    cudaGetLastError();
    throw launch_error(fmt::format(
        "a cooperative grid of {} blocks exceeds the {} that can be resident at once",
        to_string(shape.grid),
        resident_blocks(kernel, shape) * cuda::attribute(cudaDevAttrMultiProcessorCount)));
  }
  if (status == cudaErrorInvalidClusterSize) {
    cudaGetLastError();
    throw launch_error(
        fmt::format("a cluster of {} blocks does not fit this GPU, or differs from the kernel's "
                    "__cluster_dims__, which must divide the grid of {}",
                    to_string(kernel.cluster), to_string(shape.grid)));
  }
}

}  // namespace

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
  return 32.0 * resident_blocks(kernel, shape) * ceil_div(threads, 32) /
         cuda::attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
}

void launch(const erased_kernel& kernel, const geometry& shape, void** arguments, stream_view on) {
  require_device_accepts(shape);
  if (kernel.cluster != extent{}) {
    require_whole_clusters(kernel.cluster, shape.grid);
    if (cuda::attribute(cudaDevAttrClusterLaunch) == 0)
      throw launch_error("clusters need a GPU of compute capability 9.0 or later");
    constexpr int portable = 8;
    if (kernel.cluster.count() > portable)
      check(
          cudaFuncSetAttribute(kernel.function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  }
  const auto attempt = [&] {
    if (kernel.needs_gpu()) return launch_with_attributes(kernel, shape, arguments, on);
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
  const cudaError_t status = attempt();
  explain_refusal(status, kernel, shape);
  check(status);
}

void check_foreign_launches() {
  const cudaError_t status = cudaGetLastError();
  // CUDA 13 reports a bad `<<<>>>` geometry as an invalid value.
  check(status == cudaErrorInvalidValue ? cudaErrorInvalidConfiguration : status);
}

}  // namespace cuvette::detail::backend
