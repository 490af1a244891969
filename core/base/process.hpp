#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cuvette::detail::base {

struct command {
  std::vector<std::string> words;                   ///< passed as they are: no shell reads them
  std::vector<std::string> environment{};           ///< "NAME=VALUE" entries that override ours
  std::vector<std::pair<int, int>> redirections{};  ///< {our descriptor, its number in the child}

  /// It leads a process group, out of the terminal's reach. The group gets SIGTERM where a single
  /// child would be killed.
  bool own_group = false;

  /// Discards both standard output and standard error.
  void silence();
};

/// A child process. It is killed with this object, or when the thread that started it dies.
class process {
 public:
  /// Throws `error` if the program cannot be started.
  explicit process(const command& what);
  process(const process&) = delete;
  process& operator=(const process&) = delete;
  ~process();

  void kill(int signal) const;

  /// Waits for the end. Returns the exit status, or minus the signal that killed it.
  int wait();

  /// The same, but gives nothing if it is still running after that long.
  std::optional<int> wait_for(double seconds);

 private:
  pid_t id_ = -1;
  bool own_group_;
  std::optional<int> status_;
};

struct captured {
  int status;
  std::string output;
};

/// Runs a command to its end and returns its standard output.
captured capture(command what);

/// The path of a program on PATH.
std::optional<std::string> find_program(const std::string& name);

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

}  // namespace cuvette::detail::base
