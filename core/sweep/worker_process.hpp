#pragma once

#include "base/process.hpp"
#include "cases/protocol.hpp"

namespace cuvette::detail {

/// Where the experiments' own printing goes.
enum class worker_output : std::uint8_t {
  inherited,
  to_stderr,  ///< because standard output carries data
  discarded
};

struct worker_command {
  command start;
  worker_output output = worker_output::inherited;
};

/// The command's handle on a worker process, which dies with it.
class worker {
 public:
  explicit worker(const worker_command& how);

  channel& link() { return link_; }

  /// Sends a request and waits for its answer. Throws `error` if the worker fails instead.
  message ask(message_kind request);

  /// Lets it exit by itself, so that a profiler or sanitizer around it can finish its report.
  void quit();

  /// Once the socket has closed: why the process ended.
  std::string cause_of_death();

 private:
  worker(const worker_command& how, std::pair<descriptor, descriptor> sockets);

  /// Returns false if the socket has closed or nothing came in time.
  bool wait_for_bytes(double seconds);

  channel link_;
  process process_;
};

}  // namespace cuvette::detail
