#pragma once

#include <functional>
#include <memory>
#include <span>

#include "sweep/worker_process.hpp"

namespace cuvette::detail::sweep {

/// A place for one worker at a time: a device, and how to start a worker on it.
struct worker_slot {
  worker_command command;
  std::unique_ptr<worker_process> current{};

  /// Replaces the worker by a new one, and opens its device.
  results::run_context start();

  /// Lets the worker exit in good order.
  void close();
};

struct dispatch_options {
  cases::job_options job{};
  double timeout_seconds = 60;  ///< for one step: a hook, the reference, or a batch of launches
};

struct dispatch_listener {
  std::function<void(results::case_record)> result;
  std::function<void(const std::string&)> warning = [](const std::string&) {};
  std::function<void()> tick = [] {};  ///< several times a second
};

/// Runs jobs on the slots' workers, each job whole on one of them. When a worker dies or hangs,
/// the cases to blame get that as their result, and the others go to a new worker.
void dispatch(std::span<const cases::job> jobs, std::span<worker_slot> slots,
              const dispatch_options& options, const dispatch_listener& listener);

}  // namespace cuvette::detail::sweep
