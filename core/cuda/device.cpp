#include <cuvette/device.hpp>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cuda/management.hpp"
#include "cuda/status.hpp"
#include "device/instruments.hpp"

namespace cuvette {
namespace {

using detail::cuda::attribute;
using detail::cuda::check;

const cudaDeviceProp& properties() {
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

const device_properties& device() {
  static const device_properties limits = [] {
    const cudaDeviceProp& p = properties();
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

namespace detail {

backend::identity backend::identify() {
  const cudaDeviceProp& p = properties();
  check(cudaFree(nullptr));  // creates the context, so that a busy or broken GPU shows now
  const double memory_khz = attribute(cudaDevAttrMemoryClockRate);
  const std::string release = cuda::driver_release();
  const std::string supports = "CUDA " + version_text(cudaDriverGetVersion);
  return {.uuid = uuid_text(p.uuid),
          .compute_capability = fmt::format("{}.{}", p.major, p.minor),
          .driver = release.empty() ? supports : fmt::format("{} ({})", release, supports),
          .runtime = version_text(cudaRuntimeGetVersion),
          .memory_bytes = p.totalGlobalMem,
          .peak_bandwidth = 2 * memory_khz * 1e3 * p.memoryBusWidth / 8 / 1e9,
          .clock_ghz = attribute(cudaDevAttrClockRate) / 1e6,
          .blocks_per_multiprocessor = p.maxBlocksPerMultiProcessor,
          .shared_bytes_per_multiprocessor = p.sharedMemPerMultiprocessor};
}

std::vector<std::string> backend::disturbances() {
  return cuda::disturbances(uuid_text(properties().uuid));
}

bool backend::accesses_are_checked() { return !environment("CUVETTE_UNDER_SANITIZER").empty(); }

}  // namespace detail
}  // namespace cuvette
