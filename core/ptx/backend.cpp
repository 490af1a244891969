// The backend's interface, for a worker. Its own copies go straight to the emulated memory.

#include <cuvette/detail/backend.hpp>

#include <cuvette/error.hpp>
#include <cuvette/stream.hpp>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "device/host_memory.hpp"
#include "device/host_timer.hpp"
#include "device/identity.hpp"
#include "device/target.hpp"
#include "ptx/runtime/copies.hpp"
#include "ptx/runtime/launch.hpp"
#include "ptx/runtime/model.hpp"
#include "ptx/runtime/streams.hpp"

namespace cuvette::detail::backend {
namespace {

using ptx::address_of;

/// Does some of the runtime's work, and throws what has been found.
template <class Work>
auto in_runtime(const Work& work) try {
  const std::scoped_lock locked(ptx::runtime_lock());
  ptx::reported_multiprocessors() = 4;
  return work();
} catch (const ptx::launch_refusal& cause) {
  throw launch_error(cause.reason);
} catch (const ptx::status& cause) {
  simt::finding_log::instance().raise();
  throw error(fmt::format("{} ({})", cudaGetErrorString(cause.code), cudaGetErrorName(cause.code)));
}

ptx::allocation* owner_of(const void* address) {
  return ptx::device_memory::instance().find(address_of(address));
}

}  // namespace

target current_target() { return ptx::checks_launches() ? target::ptx_checked : target::ptx; }

const device_properties& properties() {
  return *in_runtime([] { return &ptx::emulated_properties(); });
}

identity identify() {
  device_record emulated = record_of(properties());
  const int architecture = ptx::emulated_model().architecture;
  emulated.compute_capability = fmt::format("{}.{}", architecture / 10, architecture % 10);
  return {.device = emulated,
          .runtime = fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10)};
}

void* allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  return in_runtime([&] {
    ptx::watch_host();
    return ptx::pointer_to(ptx::device_memory::instance()
                               .allocate(bytes, ptx::memory_kind::device, "buffer")
                               .where.address);
  });
}

void release(void* address) noexcept {
  const std::scoped_lock locked(ptx::runtime_lock());
  ptx::timeline::instance().wait_for_all();
  if (const ptx::allocation* old = owner_of(address)) ptx::device_memory::instance().release(*old);
}

std::size_t free_memory() { return base::available_host_memory(); }

void label(const void* allocation, const char* name, std::size_t element_size, bool is_input) {
  in_runtime([&] {
    ptx::allocation* owner = owner_of(allocation);
    if (owner == nullptr) return;
    owner->where.rename(name, element_size, is_input);
    if (is_input) owner->where.written = nullptr;  // it may be filled through its host view
  });
}

void* host_view(void* allocation) {
  return in_runtime([&]() -> void* {
    const ptx::allocation* owner = owner_of(allocation);
    return owner != nullptr ? owner->at(address_of(allocation)) : nullptr;
  });
}

void copy(void* to, const void* from, std::size_t bytes, stream_view on) {
  in_runtime([&] {
    ptx::submit(on,
                ptx::copy_request{{address_of(to)}, {address_of(from)}, {bytes, 1, 1}}.checked(),
                cudaGraphNodeTypeMemcpy);
  });
}

void set_bytes(void* to, unsigned char value, std::size_t bytes, stream_view on) {
  in_runtime([&] {
    ptx::submit(on, ptx::checked_fill({address_of(to)}, {bytes, 1, 1}, value),
                cudaGraphNodeTypeMemset);
  });
}

void upload(void* to, const void* from, std::size_t bytes) {
  synchronize();
  copy(to, from, bytes, {});
  synchronize();
}

void download(void* to, const void* from, std::size_t bytes) { upload(to, from, bytes); }

// The engine poisons with it, so the bytes count as unwritten again.
void fill_pattern(void* to, std::uint64_t pattern, std::size_t bytes, stream_view /*on*/) {
  if (bytes == 0) return;
  repeat_pattern(host_view(to), pattern, bytes);
  in_runtime(
      [&] { owner_of(to)->written.erase(address_of(to) - owner_of(to)->where.address, bytes); });
}

std::uint64_t checksum(const void* address, std::size_t bytes, stream_view on) {
  in_runtime([&] { ptx::wait_for(on); });
  return host_checksum(host_view(const_cast<void*>(address)), bytes);
}

CUstream_st* create_stream() {
  return in_runtime([] { return &ptx::add_stream(true); });
}

void destroy_stream(CUstream_st* handle) noexcept { cudaStreamDestroy(handle); }

void synchronize(stream_view on) {
  in_runtime([&] {
    ptx::wait_for(on);
    simt::finding_log::instance().raise();
  });
}

void synchronize() {
  in_runtime([] {
    ptx::timeline::instance().wait_for_all();
    simt::finding_log::instance().raise();
  });
}

void launch(const erased_kernel& kernel, const geometry& shape, void** arguments, stream_view on) {
  in_runtime([&] {
    ptx::kernel_record& record = ptx::find_kernel(kernel.function);
    record.dynamic_shared_limit = std::max(record.most_dynamic_shared_bytes(), shape.shared_bytes);
    if (kernel.cluster.count() > record.largest_cluster) record.largest_cluster = 16;
    ptx::submit(
        on, ptx::prepare_launch({&record, shape, kernel.cooperative, kernel.cluster}, arguments),
        cudaGraphNodeTypeKernel);
    simt::finding_log::instance().raise();
  });
}

void check_foreign_launches() {
  in_runtime([] {
    const std::vector<ptx::launch_refusal> refusals = ptx::unread_refusals();
    const cudaError_t code = cudaGetLastError();
    simt::finding_log::instance().raise();
    if (!refusals.empty()) throw launch_error(refusals.front().reason);
    ptx::demand(code == cudaSuccess, code);
  });
}

kernel_resources inspect(const erased_kernel& kernel) {
  return in_runtime([&] { return ptx::find_kernel(kernel.function).resources(); });
}

double occupancy(const erased_kernel& /*kernel*/, const geometry& /*shape*/) { return 0; }

timer& device_timer() {
  static host_timer only;
  return only;
}

void in_profiler_range(const char* /*name*/, function_ref<void()> work) { work(); }

}  // namespace cuvette::detail::backend
