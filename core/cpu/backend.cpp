// The parts of the backend's interface that are simple on the CPU, where work is done when it is
// queued and device memory is host memory.

#include <cuvette/detail/backend.hpp>
#include <cuvette/device.hpp>
#include <cuvette/stream.hpp>

#include "base/pages.hpp"
#include "cpu/sanitizer_hooks.hpp"
#include "device/host_memory.hpp"
#include "device/host_timer.hpp"
#include "device/identity.hpp"
#include "device/target.hpp"
#include "simt/tracer/session.hpp"

struct CUstream_st {};  // NOLINT(readability-identifier-naming)

namespace cuvette::detail::backend {

target current_target() { return cpu::instrumented() ? target::cpu_checked : target::cpu; }

const device_properties& properties() {
  // A few multiprocessors, so that a grid sized by their number has several blocks.
  static constinit device_properties emulated{.name = "CPU emulation", .multiprocessors = 4};
  if (const simt::trace_session* session = simt::trace_session::current()) {
    emulated.multiprocessors = session->multiprocessors();
  }
  return emulated;
}

identity identify() { return {.device = record_of(properties())}; }

timer& device_timer() {
  static host_timer only;
  return only;
}

CUstream_st* create_stream() { return new CUstream_st; }
void destroy_stream(CUstream_st* handle) noexcept { delete handle; }
void synchronize(stream_view /*on*/) {}
void synchronize() {}

std::size_t free_memory() { return base::available_host_memory(); }
void upload(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes, {}); }
void download(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes, {}); }

void fill_pattern(void* to, std::uint64_t pattern, std::size_t bytes, stream_view /*on*/) {
  repeat_pattern(to, pattern, bytes);
}

std::uint64_t checksum(const void* address, std::size_t bytes, stream_view /*on*/) {
  return host_checksum(address, bytes);
}

double occupancy(const erased_kernel& /*kernel*/, const geometry& /*shape*/) { return 0; }
void check_foreign_launches() {}
void in_profiler_range(const char* /*name*/, function_ref<void()> work) { work(); }

}  // namespace cuvette::detail::backend
