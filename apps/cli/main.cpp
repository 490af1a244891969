#include <csignal>

#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "sweep/interruption.hpp"

int main(int argc, char** argv) {
  using namespace cuvette::detail::cli;
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a size limit then fails like a full disk
  try {
    std::vector<subcommand> all{list_command(),      run_command(),     check_command(),
                                tune_command(),      compare_command(), model_command(),
                                calibrate_command(), predict_command(), report_command(),
                                new_command(),       submit_command(),  merge_command()};
    all.push_back(completion_command(all));
    const subcommand* chosen = parse(all, {argv + 1, argv + argc});
    return chosen != nullptr ? chosen->run() : 0;
  } catch (const cuvette::detail::sweep::interrupted& stop) {
    return 128 + stop.signal;
  } catch (const std::exception& cause) {
    log::error(cause.what());
    return 2;
  }
}
