#pragma once

#include "base/files.hpp"
#include "cases/catalog.hpp"

// What the command and a worker say to each other: lines of JSON on a socket. Both ends come from
// one build, so this is no stable format.
namespace cuvette::detail {

/// The worker's end of the socket. Standard output belongs to the experiments.
inline constexpr int worker_descriptor = 3;

enum class message_kind : std::uint8_t {
  catalog,  ///< asks for, or gives, the experiments
  context,  ///< asks to open the device, or describes it
  job,
  quit,
  begin,   ///< `cases` enter the step `text`
  result,  ///< the one of `cases` has its `record`
  done,    ///< with the job
  failure  ///< `state` and `text` for the last step's cases; the worker then exits
};

struct message {
  message_kind kind = message_kind::done;
  std::string text{};
  status state = status::ok;
  std::vector<std::size_t> cases{};
  std::vector<experiment_info> catalog{};
  std::optional<run_context> context{};
  std::optional<job> work{};
  std::optional<job_options> options{};
  std::optional<case_record> record{};
};

class channel {
 public:
  explicit channel(descriptor socket) : socket_(std::move(socket)) {}

  int get() const { return socket_.get(); }

  /// If the other end is gone, the next `receive` says so.
  void send(const message& what) const;

  /// Waits for more bytes. Returns false once the other end is gone.
  bool receive();

  /// The next whole message among those received.
  std::optional<message> next();

 private:
  descriptor socket_;
  std::string pending_;
};

}  // namespace cuvette::detail
