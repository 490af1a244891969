#pragma once

#include "base/process.hpp"
#include "cases/protocol.hpp"

namespace cuvette::detail::sweep {

/// Where the experiments' own printing goes.
enum class worker_output : std::uint8_t {
  inherited,
  to_stderr,  ///< because standard output carries data
  discarded
};

struct worker_command {
  base::command start;
  worker_output output = worker_output::inherited;
};

/// The command's handle on a worker process, which dies with it.
class worker_process {
 public:
  explicit worker_process(const worker_command& how);

  cases::channel& link() { return link_; }

  /// These wait for the answer. If the worker fails instead they throw `error`, or
  /// `no_device_error` if it found no GPU.
  std::vector<cases::experiment_info> catalog();
  results::run_context open_device();
  cases::counter_support examine_counters(const std::vector<std::string>& metrics);

  /// Lets it exit by itself, so that a profiler or sanitizer around it can finish its report.
  void quit();

  /// Once the socket has closed: why the process ended.
  std::string cause_of_death();

 private:
  worker_process(const worker_command& how, std::pair<base::descriptor, base::descriptor> sockets);

  template <class Reply>
  Reply ask(const cases::message& request);

  /// Returns false if the socket has closed or nothing came in time.
  bool wait_for_bytes(double seconds);

  cases::channel link_;
  base::process process_;
};

}  // namespace cuvette::detail::sweep
