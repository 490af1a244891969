#include <cuvette/detail/backend.hpp>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cuda/management.hpp"
#include "cuda/status.hpp"
#include "device/identity.hpp"
#include "device/target.hpp"

namespace cuvette::detail::backend {
namespace {

using cuda::attribute;
using cuda::check;

const cudaDeviceProp& cuda_properties() {
  static const cudaDeviceProp read = [] {
    cudaDeviceProp result{};
    int ordinal = 0;
    check(cudaGetDevice(&ordinal));
    check(cudaGetDeviceProperties(&result, ordinal));
    return result;
  }();
  return read;
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

std::string version_text(cudaError_t (*query)(int*)) {
  int version = 0;
  check(query(&version));
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace

const device_properties& properties() {
  static const device_properties limits = [] {
    const cudaDeviceProp& p = cuda_properties();
    return device_properties{
        .name = p.name,
        .emulated = false,
        .multiprocessors = p.multiProcessorCount,
        .max_threads_per_multiprocessor = p.maxThreadsPerMultiProcessor,
        .max_threads_per_block = p.maxThreadsPerBlock,
        .max_block = {p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]},
        .max_grid = {p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]},
        .max_shared_bytes = p.sharedMemPerBlockOptin,
        .l2_bytes = static_cast<std::size_t>(p.l2CacheSize)};
  }();
  return limits;
}

target current_target() {
  static const bool wrapped = !base::environment("CUVETTE_UNDER_SANITIZER").empty();
  return wrapped ? target::gpu_checked : target::gpu;
}

identity identify() {
  const cudaDeviceProp& p = cuda_properties();
  check(cudaFree(nullptr));  // creates the context
  device_record gpu = record_of(properties());
  gpu.uuid = uuid_text(p.uuid);
  gpu.compute_capability = fmt::format("{}.{}", p.major, p.minor);
  gpu.memory_bytes = static_cast<std::int64_t>(p.totalGlobalMem);
  gpu.clock_ghz = attribute(cudaDevAttrClockRate) / 1e6;
  const double memory_khz = attribute(cudaDevAttrMemoryClockRate);
  gpu.peak_bandwidth = 2 * memory_khz * 1e3 * p.memoryBusWidth / 8 / 1e9;
  gpu.resident_blocks = p.maxBlocksPerMultiProcessor;
  gpu.resident_shared_bytes = static_cast<std::int64_t>(p.sharedMemPerMultiprocessor);

  const std::string release = cuda::driver_release();
  const std::string supports = "CUDA " + version_text(cudaDriverGetVersion);
  return {.device = gpu,
          .driver = release.empty() ? supports : fmt::format("{} ({})", release, supports),
          .runtime = version_text(cudaRuntimeGetVersion)};
}

}  // namespace cuvette::detail::backend
