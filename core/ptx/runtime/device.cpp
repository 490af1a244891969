// The functions that ask about the device, or set it up.

#include <cuvette/detail/erased_kernel.hpp>

#include <algorithm>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "ptx/runtime/model.hpp"
#include "ptx/runtime/registry.hpp"
#include "ptx/runtime/timeline.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail::ptx {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;

cudaDeviceProp describe_device() {
  const device_model& model = emulated_model();
  const device_properties& limits = emulated_properties();
  cudaDeviceProp p{};
  std::string_view(limits.name).copy(p.name, sizeof p.name - 1);
  static const std::size_t memory = base::available_host_memory();
  p.totalGlobalMem = memory;
  p.major = model.architecture / 10;
  p.minor = model.architecture % 10;
  p.multiProcessorCount = limits.multiprocessors;
  p.warpSize = 32;
  p.maxThreadsPerBlock = limits.max_threads_per_block;
  p.maxThreadsPerMultiProcessor = model.threads;
  p.maxBlocksPerMultiProcessor = model.blocks;
  const auto set_sides = [](int* to, extent sides) {
    std::ranges::copy(to_unsigned<std::array<unsigned, 3>>(sides), to);
  };
  set_sides(p.maxThreadsDim, limits.max_block);
  set_sides(p.maxGridSize, limits.max_grid);
  p.regsPerBlock = p.regsPerMultiprocessor = device_model::registers;
  p.sharedMemPerBlock = 48 * kib;
  p.sharedMemPerBlockOptin = limits.max_shared_bytes;
  p.sharedMemPerMultiprocessor = model.shared_bytes;
  p.reservedSharedMemPerBlock = model.reserved_bytes();
  p.totalConstMem = 64 * kib;
  p.l2CacheSize = static_cast<int>(model.l2_bytes);
  if (model.architecture >= 80) {
    p.persistingL2CacheMaxSize = p.l2CacheSize / 8 * 5;
    p.accessPolicyMaxWindowSize = 128 * mib - 4096;
  }
  p.clusterLaunch = model.architecture >= 90 ? 1 : 0;
  p.memPitch = INT32_MAX;
  p.memoryBusWidth = 4096;
  p.textureAlignment = p.surfaceAlignment = 512;
  p.texturePitchAlignment = 32;
  p.maxTexture1D = p.maxTexture2D[0] = p.maxSurface2D[0] = 131072;
  p.maxTexture2D[1] = p.maxSurface2D[1] = 65536;
  set_sides(p.maxTexture3D, {16384, 16384, 16384});
  p.asyncEngineCount = 2;
  p.canMapHostMemory = p.concurrentKernels = p.unifiedAddressing = p.managedMemory =
      p.concurrentManagedAccess = p.cooperativeLaunch = p.streamPrioritiesSupported =
          p.globalL1CacheSupported = p.localL1CacheSupported = p.computePreemptionSupported =
              p.canUseHostPointerForRegisteredMem = p.hostRegisterSupported =
                  p.memoryPoolsSupported = 1;
  return p;
}

/// 0 for a feature that it lacks.
int attribute_of(cudaDeviceAttr which) {
  const cudaDeviceProp p = describe_device();
  constexpr int kilohertz = 1'000'000;  // the clock counts nanoseconds
  const std::initializer_list<std::pair<cudaDeviceAttr, std::size_t>> known{
      {cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, p.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, p.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, p.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, p.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, p.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, p.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, p.totalConstMem},
      {cudaDevAttrWarpSize, p.warpSize},
      {cudaDevAttrMaxPitch, p.memPitch},
      {cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor},
      {cudaDevAttrClockRate, kilohertz},
      {cudaDevAttrMemoryClockRate, kilohertz},
      {cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth},
      {cudaDevAttrL2CacheSize, p.l2CacheSize},
      {cudaDevAttrMaxPersistingL2CacheSize, p.persistingL2CacheMaxSize},
      {cudaDevAttrMaxAccessPolicyWindowSize, p.accessPolicyMaxWindowSize},
      {cudaDevAttrTextureAlignment, p.textureAlignment},
      {cudaDevAttrTexturePitchAlignment, p.texturePitchAlignment},
      {cudaDevAttrMaxTexture1DWidth, p.maxTexture1D},
      {cudaDevAttrMaxTexture2DWidth, p.maxTexture2D[0]},
      {cudaDevAttrMaxTexture2DHeight, p.maxTexture2D[1]},
      {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
      {cudaDevAttrMultiProcessorCount, p.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor},
      {cudaDevAttrComputeCapabilityMajor, p.major},
      {cudaDevAttrComputeCapabilityMinor, p.minor},
      {cudaDevAttrClusterLaunch, p.clusterLaunch},
      {cudaDevAttrAsyncEngineCount, p.asyncEngineCount},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2}};
  for (const auto& [name, amount] : known) {
    if (name == which) return static_cast<int>(amount);
  }
  for (const cudaDeviceAttr feature :
       {cudaDevAttrGpuOverlap, cudaDevAttrCanMapHostMemory, cudaDevAttrConcurrentKernels,
        cudaDevAttrUnifiedAddressing, cudaDevAttrManagedMemory, cudaDevAttrConcurrentManagedAccess,
        cudaDevAttrCooperativeLaunch, cudaDevAttrStreamPrioritiesSupported,
        cudaDevAttrGlobalL1CacheSupported, cudaDevAttrLocalL1CacheSupported,
        cudaDevAttrComputePreemptionSupported, cudaDevAttrCanUseHostPointerForRegisteredMem,
        cudaDevAttrHostRegisterSupported, cudaDevAttrMemoryPoolsSupported}) {
    if (feature == which) return 1;
  }
  demand(which > 0 && which < cudaDevAttrMax);
  return 0;
}

struct device_settings {
  unsigned flags = cudaDeviceMapHost;
  std::map<cudaLimit, std::size_t> limits{{cudaLimitStackSize, kib},
                                          {cudaLimitPrintfFifoSize, 8 * mib},
                                          {cudaLimitMallocHeapSize, 8 * mib}};
};

template <class Body>
cudaError_t on_device(int ordinal, const Body& body) {
  return api([&] {
    demand(ordinal == 0, cudaErrorInvalidDevice);
    body();
  });
}

}  // namespace

int device_model::resident_blocks(const backend::kernel_resources& kernel, std::int64_t block,
                                  std::size_t dynamic_shared_bytes) const {
  const auto needed = static_cast<std::int64_t>(kernel.static_shared_bytes + dynamic_shared_bytes);
  const base::multiprocessor_room room{architecture, threads / 32, blocks,
                                       static_cast<std::int64_t>(shared_bytes)};
  return static_cast<int>(base::blocks_that_fit(room, {block, kernel.registers, needed}).count);
}

const device_model& emulated_model() {
  static const device_model chosen = [] {
    constexpr std::array<device_model, 9> known{{{50, 56, 2048, 32, 64 * kib, 4 * mib},
                                                 {70, 80, 2048, 32, 96 * kib, 6 * mib},
                                                 {75, 72, 1024, 16, 64 * kib, 6 * mib},
                                                 {80, 108, 2048, 32, 164 * kib, 40 * mib},
                                                 {86, 84, 1536, 16, 100 * kib, 6 * mib},
                                                 {89, 142, 1536, 24, 100 * kib, 96 * mib},
                                                 {90, 132, 2048, 32, 228 * kib, 50 * mib},
                                                 {100, 148, 2048, 32, 228 * kib, 126 * mib},
                                                 {120, 170, 1536, 24, 100 * kib, 96 * mib}}};
    const int architecture = std::max(program_architecture(), known.front().architecture);
    device_model model =
        std::ranges::upper_bound(known, architecture, {}, &device_model::architecture)[-1];
    model.architecture = architecture;
    return model;
  }();
  return chosen;
}

int& reported_multiprocessors() {
  static constinit int count = 0;
  return count;
}

const device_properties& emulated_properties() {
  const device_model& model = emulated_model();
  static device_properties limits{.name = "PTX emulation",
                                  .max_threads_per_multiprocessor = model.threads,
                                  .max_shared_bytes = model.shared_bytes - model.reserved_bytes(),
                                  .l2_bytes = model.l2_bytes};
  const simt::trace_session* session = simt::trace_session::current();
  const int wanted = session != nullptr ? session->multiprocessors() : reported_multiprocessors();
  limits.multiprocessors = wanted != 0 ? wanted : model.multiprocessors;
  return limits;
}

}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return api([&] { out(count) = 1; });
}
cudaError_t cudaGetDevice(int* device) {
  return api([&] { out(device) = 0; });
}
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return cudaGetDevice(device); }
cudaError_t cudaSetDevice(int device) {
  return on_device(device, [] {});
}
cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return cudaSetDevice(device); }
cudaError_t cudaDriverGetVersion(int* version) {
  return api([&] { out(version) = CUDART_VERSION; });
}
cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return on_device(device, [&] { out(properties) = describe_device(); });
}

cudaError_t cudaDeviceGetAttribute(int* amount, cudaDeviceAttr which, int device) {
  return on_device(device, [&] { out(amount) = attribute_of(which); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return on_device(device | peer, [&] { out(can) = 0; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api([&] { lasting<device_settings>().flags = flags | cudaDeviceMapHost; });
}
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api([&] { out(flags) = lasting<device_settings>().flags; });
}
cudaError_t cudaDeviceSetLimit(cudaLimit which, size_t amount) {
  return api([&] { lasting<device_settings>().limits[which] = amount; });
}
cudaError_t cudaDeviceGetLimit(size_t* amount, cudaLimit which) {
  return api([&] { out(amount) = lasting<device_settings>().limits[which]; });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api([&] {
    out(total) = describe_device().totalGlobalMem;
    out(free) = *total - std::min(*total, device_memory::instance().bytes_in_use());
  });
}

cudaError_t cudaDeviceReset() {
  const std::scoped_lock locked(runtime_lock());
  timeline::instance().wait_for_all();
  clear_errors();
  return api([] { reset_memory(); });
}

// There are no caches to set up, and no profiler to start.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) {
  return api([] {});
}
cudaError_t cudaCtxResetPersistingL2Cache() {
  return api([] {});
}
cudaError_t cudaProfilerStart() {
  return api([] {});
}
cudaError_t cudaProfilerStop() {
  return api([] {});
}
}
