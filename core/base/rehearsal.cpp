#include "base/rehearsal.hpp"

#include <sys/mman.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <memory>
#include <system_error>

namespace cuvette::detail::base {

std::optional<std::string> rehearse(function_ref<std::string()> action, double seconds) {
  constexpr std::size_t room = 1024;
  void* shared = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [](char* address) { munmap(address, room); };
  const std::unique_ptr<char, decltype(unmap)> answer(static_cast<char*>(shared));
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    // Any handler, or an open descriptor, would speak in the name of the real process.
    for (int file = 0; file < FD_SETSIZE; ++file) close(file);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGALRM})
      static_cast<void>(std::signal(signal, SIG_DFL));
    alarm(static_cast<unsigned>(std::ceil(seconds)));
    try {
      action().copy(answer.get(), room - 1);
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) return std::nullopt;
  return answer.get();
}

}  // namespace cuvette::detail::base
