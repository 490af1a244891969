// The functions that launch a kernel, or ask about one.

#include <span>

#include "ptx/runtime/launch.hpp"
#include "ptx/runtime/model.hpp"
#include "ptx/runtime/streams.hpp"

namespace cuvette::detail::ptx {
namespace {

struct call_configuration {
  dim3 grid, block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

/// Several, if the arguments of `<<<>>>` launch too.
std::vector<call_configuration>& configurations() {
  thread_local auto* const stack = new std::vector<call_configuration>;
  return *stack;
}

cudaError_t launch_kernel(const void* kernel, const call_configuration& how, void** arguments,
                          bool cooperative = false, extent cluster = {}) {
  return api([&] {
    try {
      find_stream(how.stream);
    } catch (const status& cause) {
      refuse_launch({cause.code, "its stream was destroyed, or never made"}, kernel);
    }
    submit(how.stream,
           checked_launch(kernel, how.grid, how.block, arguments, how.shared_bytes, cooperative,
                          cluster),
           cudaGraphNodeTypeKernel);
  });
}

extent cluster_of(const cudaLaunchConfig_t& how) {
  for (const cudaLaunchAttribute& each : std::span(how.attrs, how.numAttrs)) {
    if (each.id == cudaLaunchAttributeClusterDimension)
      return {each.val.clusterDim.x, each.val.clusterDim.y, each.val.clusterDim.z};
  }
  return {};
}

}  // namespace
}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (configurations().empty()) return cudaErrorMissingConfiguration;
  const call_configuration how = configurations().back();
  configurations().pop_back();
  std::tie(*grid, *block, *shared_bytes, *static_cast<cudaStream_t*>(stream)) =
      std::tie(how.grid, how.block, how.shared_bytes, how.stream);
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* kernel,
                                void** arguments) {
  bool cooperative = false;
  for (const cudaLaunchAttribute& each : std::span(how->attrs, how->numAttrs)) {
    if (each.id == cudaLaunchAttributeCooperative) cooperative = each.val.cooperative != 0;
  }
  return launch_kernel(kernel, {how->gridDim, how->blockDim, how->dynamicSmemBytes, how->stream},
                       arguments, cooperative, cluster_of(*how));
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* about, const void* handle) {
  return api([&] {
    kernel_record& kernel = find_kernel(handle);
    const auto needs = kernel.resources();
    cudaFuncAttributes& made = out(about) = {};
    made.maxThreadsPerBlock = needs.max_threads;
    made.numRegs = needs.registers;
    made.sharedSizeBytes = needs.static_shared_bytes;
    made.localSizeBytes = needs.local_bytes;
    made.ptxVersion = kernel.code()->file().architecture;
    made.binaryVersion = emulated_model().architecture;
    made.maxDynamicSharedSizeBytes = static_cast<int>(kernel.most_dynamic_shared_bytes());
    made.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  });
}

cudaError_t cudaFuncSetAttribute(const void* handle, cudaFuncAttribute which, int amount) {
  return api([&] {
    kernel_record& kernel = find_kernel(handle);
    if (which == cudaFuncAttributeNonPortableClusterSizeAllowed)
      kernel.largest_cluster = amount != 0 ? 16 : 8;
    if (which != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    demand(amount >= 0 && amount + kernel.resources().static_shared_bytes <=
                              emulated_properties().max_shared_bytes);
    kernel.dynamic_shared_limit = amount;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache) {
  return api([&] { find_kernel(kernel); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* handle,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned) {
  return api([&] {
    kernel_record& kernel = find_kernel(handle);
    demand(threads > 0);
    const bool fits = threads <= 1024 && shared_bytes <= kernel.most_dynamic_shared_bytes();
    out(blocks) =
        fits ? emulated_model().resident_blocks(kernel.resources(), threads, shared_bytes) : 0;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                shared_bytes, 0);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* kernel,
                                                 const cudaLaunchConfig_t*) {
  return api([&] { out(size) = find_kernel(kernel).largest_cluster; });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* handle,
                                           const cudaLaunchConfig_t* how) {
  return api([&] {
    demand(how != nullptr);
    kernel_record& kernel = find_kernel(handle);
    const std::int64_t size = kernel.code()->kernel().cluster.value_or(cluster_of(*how)).count();
    const std::int64_t threads =
        cuvette::extent{how->blockDim.x, how->blockDim.y, how->blockDim.z}.count();
    demand(threads > 0);
    demand(size > 0 && size <= kernel.largest_cluster, cudaErrorInvalidClusterSize);
    const int blocks =
        emulated_model().resident_blocks(kernel.resources(), threads, how->dynamicSmemBytes);
    out(clusters) = static_cast<int>(
        cuvette::ceil_div(std::int64_t{blocks} * emulated_properties().multiprocessors, size));
  });
}
}
// NOLINTEND(readability-identifier-naming)
