#include "base/process.hpp"

#include <cuvette/error.hpp>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/files.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace cuvette::detail::base {
namespace {

// Above any number that a redirection assigns, so that one redirection cannot undo another.
constexpr int spare_descriptors = 100;

std::pair<descriptor, descriptor> make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw error(system_failure("create", "a pipe"));
  return {descriptor(ends[0]), descriptor(ends[1])};
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> merged_environment(const std::vector<std::string>& overrides) {
  std::vector<std::string> merged = overrides;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    bool overridden = false;
    for (const std::string& other : overrides) {
      overridden |= other.starts_with(text.substr(0, text.find('=') + 1));
    }
    if (!overridden) merged.emplace_back(text);
  }
  return merged;
}

}  // namespace

void command::silence() {
  static const descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  redirections.insert(redirections.end(),
                      {{nowhere.get(), STDOUT_FILENO}, {nowhere.get(), STDERR_FILENO}});
}

process::process(const command& what) : own_group_(what.own_group) {
  // The child may not allocate: another thread could hold the allocator's lock across the fork.
  command copy = what;
  copy.environment = merged_environment(what.environment);
  const std::vector<char*> words = pointers_to(copy.words);
  const std::vector<char*> variables = pointers_to(copy.environment);
  auto [failure_in, failure_out] = make_pipe();
  const pid_t parent = getpid();
  // Whoever started us may have left SIGCHLD ignored, which discards exit statuses.
  if (struct sigaction old{}; sigaction(SIGCHLD, nullptr, &old) == 0 && old.sa_handler == SIG_IGN) {
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  }

  id_ = fork();
  if (id_ < 0) throw error(system_failure("start", what.words.front()));
  if (id_ == 0) {
    if (own_group_) setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, own_group_ ? SIGTERM : SIGKILL);
    if (getppid() != parent) _exit(1);
    const int report = fcntl(failure_out.get(), F_DUPFD_CLOEXEC, spare_descriptors);
    for (auto& [from, to] : copy.redirections)
      from = fcntl(from, F_DUPFD_CLOEXEC, spare_descriptors);
    bool ready = report >= 0;
    for (const auto& [from, to] : copy.redirections) ready = ready && dup2(from, to) >= 0;
    if (ready) execvpe(words[0], words.data(), variables.data());
    const int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
  }
  failure_out = {};
  int cause = 0;
  if (read(failure_in.get(), &cause, sizeof cause) > 0) {
    wait();
    errno = cause;
    throw error(system_failure("start", what.words.front()));
  }
}

process::~process() {
  kill(own_group_ ? SIGTERM : SIGKILL);
  wait();
}

void process::kill(int signal) const {
  if (!status_) ::kill(own_group_ ? -id_ : id_, signal);
}

int process::wait() {
  if (!status_) {
    int status = W_EXITCODE(255, 0);  // a status that cannot be learnt is no success
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    status_ = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
  }
  return *status_;
}

std::optional<int> process::wait_for(double seconds) {
  for (waking_stopwatch watch; !status_ && watch.seconds() < seconds; usleep(500)) {
    siginfo_t ended{};
    if (waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0) wait();
  }
  return status_;
}

captured capture(command what) {
  auto [in, out] = make_pipe();
  what.redirections.emplace_back(out.get(), STDOUT_FILENO);
  process child(what);
  out = {};
  std::string output;
  char chunk[4096];
  for (ssize_t count = 0; (count = read(in.get(), chunk, sizeof chunk)) != 0;) {
    if (count > 0) output.append(chunk, count);
    if (count < 0 && errno != EINTR) break;
  }
  return {child.wait(), output};
}

std::optional<std::string> find_program(const std::string& name) {
  for (const std::string& folder : split(environment("PATH"), ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace cuvette::detail::base
