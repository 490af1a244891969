#include "sweep/interruption.hpp"

#include <csignal>
#include <initializer_list>

namespace cuvette::detail::sweep {
namespace {

volatile std::sig_atomic_t received = 0;

}  // namespace

void defer_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { received = signal; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    const bool under_nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
}

void defer_closed_pipes() {
  // A handler, since ignoring would pass on to compilers and other children.
  static_cast<void>(std::signal(SIGPIPE, [](int signal) {
    if (received == 0) received = signal;
  }));
}

void throw_if_interrupted() {
  if (received != 0) throw interrupted(received);
}

}  // namespace cuvette::detail::sweep
