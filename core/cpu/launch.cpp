#include "cpu/launch.hpp"

#include <cuvette/device.hpp>

#include <mutex>

#include "cpu/checker/checker.hpp"
#include "cpu/instrumentation.hpp"
#include "cpu/scheduler.hpp"
#include "cpu/symbols.hpp"
#include "device/instruments.hpp"

/// Work is done when it is queued, so a stream holds nothing.
struct CUstream_st {};  // NOLINT(readability-identifier-naming)

namespace cuvette {
namespace detail {
namespace {

const cpu::observer_factory* chosen_factory = nullptr;

}  // namespace

void cpu::observe_launches(const observer_factory& factory, const std::function<void()>& work) {
  struct restore {
    const observer_factory* previous;
    ~restore() { chosen_factory = previous; }
  };
  const restore at_exit{std::exchange(chosen_factory, &factory)};
  work();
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
  if (chosen_factory != nullptr) {
    watcher = (*chosen_factory)(shape);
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

const device_properties& device() {
  // A few multiprocessors, so that a grid sized by their number has several blocks.
  static constexpr device_properties emulated{.name = "CPU emulation", .multiprocessors = 4};
  return emulated;
}

}  // namespace cuvette
