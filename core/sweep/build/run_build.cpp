#include "sweep/build/run_build.hpp"

#include <unistd.h>

#include "base/process.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::sweep {

int run_build(std::vector<std::string> words, build_output output) {
  // If this process is killed, only the leader of the group is told. It passes that on.
  words.insert(words.begin(),
               {"sh", "-c", R"(trap 'trap "" TERM; kill 0' TERM; "$@" & wait $!)", "sh"});
  base::command build{.words = std::move(words),
                      .redirections = {{STDERR_FILENO, STDOUT_FILENO}},
                      .own_group = true};
  if (output == build_output::discarded) build.silence();
  base::process running(build);
  for (;;) {
    const std::optional<int> status = running.wait_for(0.05);
    throw_if_interrupted();  // first, since Slurm signals the compiler too
    if (status) return *status;
  }
}

}  // namespace cuvette::detail::sweep
