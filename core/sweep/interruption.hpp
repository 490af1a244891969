#pragma once

#include <exception>

namespace cuvette::detail::sweep {

struct interrupted : std::exception {
  explicit interrupted(int number) : signal(number) {}
  const char* what() const noexcept override { return "interrupted"; }

  int signal;
};

/// From now on Ctrl-C, SIGTERM and SIGHUP only make `throw_if_interrupted` throw. A second one of
/// the same kind ends the process.
void defer_interruptions();

/// The same for writing to a pipe that has no reader any more, however often.
void defer_closed_pipes();

void throw_if_interrupted();

}  // namespace cuvette::detail::sweep
