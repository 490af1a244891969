#pragma once

#include "base/files.hpp"
#include "cases/catalog.hpp"
#include "cases/job.hpp"

// What the command and a worker say to each other: lines of JSON on a socket. Both ends come from
// one build, so this is no stable format.
namespace cuvette::detail::cases {

/// The worker's end of the socket. Standard output belongs to the experiments.
inline constexpr int worker_descriptor = 3;

// From the command.
struct catalog_request {};
struct context_request {};  ///< opens the device
struct counters_request {   ///< answered by `counter_support`
  std::vector<std::string> metrics;
};
struct quit_request {};
struct job_request {
  job work;
  job_options options;
};

// From the worker. Indices are into the job.
struct catalog_reply {
  std::vector<experiment_info> experiments;
};
struct context_reply {
  results::run_context context;
};
struct step_begun {
  job_step step = job_step::start_up;
  std::vector<std::size_t> suspects{};  ///< only these cases could be to blame for a failure in it
};
struct case_finished {
  std::size_t index = 0;
  results::case_record record;
};
struct job_finished {};

/// The worker exits after this.
struct worker_failed {
  status state = status::crashed;
  std::string cause;
  results::finding found{};  ///< its kind and place, as far as they are known
  bool has_no_device = false;
  bool is_usage_error = false;  ///< bad input, which is no verdict on a case and ends the command
};

using message = std::variant<catalog_request, context_request, quit_request, job_request,
                             catalog_reply, context_reply, step_begun, case_finished, job_finished,
                             worker_failed, counters_request, counter_support>;

class channel {
 public:
  explicit channel(base::descriptor socket) : socket_(std::move(socket)) {}

  int get() const { return socket_.get(); }

  /// If the other end is gone, the next `receive` says so.
  void send(const message& what) const;

  /// Waits for more bytes. Returns false once the other end is gone.
  bool receive();

  /// The next whole message among those received.
  std::optional<message> next();

 private:
  base::descriptor socket_;
  std::string pending_;
};

}  // namespace cuvette::detail::cases
