#include <unistd.h>

#include <csignal>
#include <new>

#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "sweep/interruption.hpp"

int main(int argc, char** argv) {
  using namespace cuvette::detail;
  using namespace cuvette::detail::cli;
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a size limit then fails like a full disk
  sweep::defer_closed_pipes();
  // Not by an exception, since destroying a JSON value allocates. Files are whole at any moment.
  std::set_new_handler([] {
    base::write_all(STDERR_FILENO, "error: out of memory\n");
    _exit(2);
  });
  try {
    std::vector<subcommand> all{list_command(),      run_command(),     check_command(),
                                tune_command(),      compare_command(), model_command(),
                                calibrate_command(), predict_command(), explain_command(),
                                report_command(),    new_command(),     submit_command(),
                                merge_command(),     build_command(),   exec_command()};
    all.push_back(completion_command(all));
    const subcommand* chosen = parse(all, {argv + 1, argv + argc});
    const int status = chosen != nullptr ? chosen->run() : 0;
    sweep::throw_if_interrupted();
    return status;
  } catch (const sweep::interrupted& stop) {
    return 128 + stop.signal;
  } catch (const std::exception& cause) {
    log::error(cause.what());
    return 2;
  }
}
