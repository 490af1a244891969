#include "cpu/launch.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <mutex>

#include "cpu/sanitizer_hooks.hpp"
#include "cpu/scheduler.hpp"
#include "cpu/symbols.hpp"
#include "device/instruments.hpp"
#include "simt/checker/checker.hpp"
#include "simt/tracer/tracer.hpp"

/// Work is done when it is queued, so a stream holds nothing.
struct CUstream_st {};  // NOLINT(readability-identifier-naming)

namespace cuvette {
namespace {

// A few multiprocessors, so that a grid sized by their number has several blocks.
constinit device_properties emulated{.name = "CPU emulation", .multiprocessors = 4};

}  // namespace

namespace detail {
namespace {

struct tracing {
  explicit tracing(const backend::trace_options& chosen) : options(chosen) { current = this; }
  tracing(const tracing&) = delete;
  tracing& operator=(const tracing&) = delete;
  ~tracing() { current = nullptr; }

  static constinit inline tracing* current = nullptr;

  const backend::trace_options& options;
  std::vector<launch_trace> launches;
};

}  // namespace

void backend::emulate_multiprocessors(int count) { emulated.multiprocessors = count; }

std::vector<launch_trace> backend::trace(const trace_options& options,
                                         const std::function<void()>& work) {
  if (!cpu::instrumented()) throw error("only the instrumented build can trace a launch");
  tracing session(options);
  work();
  return std::move(session.launches);
}

bool cpu::trace_transfer(const void* from, std::size_t bytes) {
  if (tracing::current == nullptr) return true;
  const auto size = static_cast<double>(bytes);
  const traffic all{.bytes = size,
                    .sectors = size / sector_bytes,
                    .bursts = size / burst_bytes,
                    .lines = size / line_bytes,
                    .stretches = size / stretch_bytes};
  launch_trace& transfer = tracing::current->launches.emplace_back();
  transfer.buffers.push_back({.name = "destination", .size = size, .writes = all});
  if (from != nullptr) transfer.buffers.push_back({.name = "source", .size = size, .reads = all});

  constexpr std::size_t largest = std::size_t{16} << 20;
  if (bytes > largest) return false;
  tracing::current->options.before_access(reinterpret_cast<std::uintptr_t>(from), bytes);
  return true;
}

kernel_resources backend::inspect(const erased_kernel& kernel) {
  const int bound = cpu::launch_bound(kernel.function);
  return {.max_threads = bound != 0 ? bound : device().max_threads_per_block};
}

void backend::launch(const erased_kernel& kernel, const geometry& shape, void** arguments,
                     stream_view /*on*/) {
  require_device_accepts(shape);
  require_kernel_accepts(shape, inspect(kernel));
  static std::mutex one_at_a_time;  // threadIdx and the fibers are shared by all host threads
  const std::scoped_lock locked(one_at_a_time);
  std::unique_ptr<cpu::observer> watcher;
  if (tracing* session = tracing::current) {
    watcher =
        std::make_unique<cpu::tracer>(shape, session->options, session->launches.emplace_back());
  } else if (cpu::instrumented()) {
    watcher = std::make_unique<cpu::checker>(shape);
  }
  cpu::scheduler(kernel, shape, arguments, watcher.get()).run();
}

CUstream_st* backend::create_stream() { return new CUstream_st; }
void backend::destroy_stream(CUstream_st* handle) noexcept { delete handle; }

}  // namespace detail

void stream_view::synchronize() const {}
void synchronize() {}
const device_properties& device() { return emulated; }

}  // namespace cuvette
