#include <cuvette/detail/backend.hpp>
#include <cuvette/device.hpp>
#include <cuvette/stream.hpp>

#include <mutex>

#include "cpu/host_kernel.hpp"
#include "cpu/sanitizer_hooks.hpp"
#include "cpu/scheduler.hpp"
#include "simt/checker/checker.hpp"
#include "simt/findings.hpp"
#include "simt/tracer/tracer.hpp"

namespace cuvette::detail {

backend::kernel_resources backend::inspect(const erased_kernel& kernel) {
  const int bound = cpu::launch_bound(kernel.function);
  return {.max_threads = bound != 0 ? bound : properties().max_threads_per_block};
}

void backend::launch(const erased_kernel& kernel, const geometry& shape, void** arguments,
                     stream_view /*on*/) {
  const kernel_resources resources = inspect(kernel);
  require_device_accepts(shape);
  require_kernel_accepts(shape, resources);
  static std::mutex one_at_a_time;  // threadIdx and the fibers are shared by all host threads
  const std::scoped_lock locked(one_at_a_time);

  std::int64_t started = 0;
  const auto every_block = [&] {
    return started < shape.grid.count() ? std::optional(started++) : std::nullopt;
  };
  if (!cpu::instrumented()) {
    cpu::scheduler(kernel, shape, arguments).run(every_block);
    return;
  }
  cpu::host_kernel code(shape, resources);
  if (simt::trace_session* session = simt::trace_session::recording()) {
    simt::tracer tracer(code, shape, *session);
    cpu::scheduler(kernel, shape, arguments, &code, &tracer).run([&] {
      return tracer.next_block();
    });
    session->add_launch(tracer.result());
  } else {
    simt::checker checker(code, shape);
    simt::finding_log& log = simt::finding_log::instance();
    const auto end_with = [&](const auto& cause, simt::severity weight) {
      checker.finish();
      log.add_fatal(cause.found(), cause.what(), weight);
    };
    try {
      cpu::scheduler(kernel, shape, arguments, &code, &checker).run(every_block);
      checker.finish();
    } catch (const simt::fault& cause) {
      end_with(cause, simt::severity::fault);
    } catch (const simt::trap& cause) {
      end_with(cause, simt::severity::crash);
    }
    log.raise();
  }
}

}  // namespace cuvette::detail
