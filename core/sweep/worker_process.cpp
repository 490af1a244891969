#include "sweep/worker_process.hpp"

#include <cuvette/error.hpp>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "device/no_device.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::sweep {
namespace {

// Opening a GPU that has no persistence daemon, under a profiler, can take this long.
constexpr double patience_seconds = 120;

std::pair<base::descriptor, base::descriptor> make_sockets() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw error(base::system_failure("create", "a socket"));
  }
  return {base::descriptor(ends[0]), base::descriptor(ends[1])};
}

base::command connected(const worker_command& how, int socket) {
  base::command start = how.start;
  start.redirections.emplace_back(socket, cases::worker_descriptor);
  if (how.output == worker_output::to_stderr)
    start.redirections.emplace_back(STDERR_FILENO, STDOUT_FILENO);
  if (how.output == worker_output::discarded) start.silence();
  return start;
}

std::string meaning(int signal) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return fmt::format("illegal address, misaligned access or stack overflow ({})",
                         signal == SIGBUS ? "SIGBUS" : "SIGSEGV");
    case SIGABRT:
      return "abort() was called (SIGABRT)";
    case SIGFPE:
      return "integer division by zero (SIGFPE)";
    case SIGILL:
      return "Illegal instruction (SIGILL)";
    case SIGKILL:
      return "killed, perhaps for lack of memory (SIGKILL)";
    default:
      return fmt::format("{} (signal {})", strsignal(signal), signal);
  }
}

}  // namespace

worker_process::worker_process(const worker_command& how) : worker_process(how, make_sockets()) {}

worker_process::worker_process(const worker_command& how,
                               std::pair<base::descriptor, base::descriptor> sockets)
    : link_(std::move(sockets.first)), process_(connected(how, sockets.second.get())) {}

bool worker_process::wait_for_bytes(double seconds) {
  pollfd readable{.fd = link_.get(), .events = POLLIN, .revents = 0};
  for (base::waking_stopwatch watch; watch.seconds() < seconds;) {
    throw_if_interrupted();
    if (poll(&readable, 1, 100) > 0) return link_.receive();
  }
  return false;
}

template <class Reply>
Reply worker_process::ask(const cases::message& request) {
  link_.send(request);
  do {
    std::optional<cases::message> answer = link_.next();
    if (!answer) continue;
    if (const auto* failure = std::get_if<cases::worker_failed>(&*answer)) {
      if (failure->has_no_device) throw backend::no_device_error(failure->cause, 0);
      throw error(failure->cause);
    }
    return std::get<Reply>(std::move(*answer));
  } while (wait_for_bytes(patience_seconds));
  throw error("the worker did not start: " + cause_of_death());
}

std::vector<cases::experiment_info> worker_process::catalog() {
  return ask<cases::catalog_reply>(cases::catalog_request{}).experiments;
}

results::run_context worker_process::open_device() {
  return ask<cases::context_reply>(cases::context_request{}).context;
}

cases::counter_support worker_process::examine_counters(const std::vector<std::string>& metrics) {
  return ask<cases::counter_support>(cases::counters_request{metrics});
}

void worker_process::quit() {
  link_.send(cases::quit_request{});
  while (wait_for_bytes(patience_seconds)) {
  }
  cause_of_death();
}

std::string worker_process::cause_of_death() {
  constexpr double grace_seconds = 10;
  const std::optional<int> ended = process_.wait_for(grace_seconds);
  if (!ended) return "it stopped answering";
  if (*ended >= 0) return fmt::format("the process exited with status {}", *ended);
  return meaning(-*ended);
}

}  // namespace cuvette::detail::sweep
