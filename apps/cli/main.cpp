#include <cuvette/error.hpp>

#include <csignal>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "config.hpp"
#include "runner/interruption.hpp"

namespace cuvette::cli {
namespace {

constexpr int bad_usage = 2;

void require_known_subcommand(const std::vector<subcommand>& subcommands, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(subcommands.size());
  for (const subcommand& each : subcommands) names.push_back(each.parser->get_name());
  if (word.starts_with('-') || std::ranges::find(names, word) != names.end()) return;
  const std::string hint = detail::suggestion(word, names);
  throw usage_error(detail::concat("no subcommand named '", word, "'",
                                   hint.empty() ? "; 'cuvette --help' shows them all" : hint));
}

int run(int argc, char** argv) {
  CLI::App app("Cuvette verifies, times and explains CUDA kernels, with or without a GPU.", "cuvette");
  app.set_version_flag("--version", detail::concat("cuvette ", detail::config::version));
  app.require_subcommand(1);
  const std::vector<subcommand> subcommands{add_list(app), add_run(app), add_check(app),
                                            add_tune(app), add_compare(app)};
  for (const subcommand& each : subcommands) {
    each.parser->add_flag_callback("-v,--verbose", log::show_details, "Log each case as it ends");
    each.parser->add_flag_callback("-q,--quiet", log::show_errors_only, "Log errors alone");
  }
  app.footer(
      "Start with 'cuvette list' and 'cuvette run NAME'; each subcommand has its own --help.\n"
      "Exit status: 0 all is well; 1 a case failed, or a regression; 2 bad usage or a bad file.");
  if (argc < 2) {
    print(app.help(), true);
    return bad_usage;
  }
  require_known_subcommand(subcommands, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& cause) {
    throw usage_error(detail::concat(cause.what(), "; see --help"));
  }
  for (const subcommand& each : subcommands) {
    if (each.parser->parsed()) return each.run();
  }
  return bad_usage;
}

}  // namespace
}  // namespace cuvette::cli

int main(int argc, char** argv) {
  using namespace cuvette;
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a size limit then fails like a full disk
  try {
    return cli::run(argc, argv);
  } catch (const detail::interrupted& stop) {
    return 128 + stop.signal;
  } catch (const std::exception& cause) {
    cli::log::error(cause.what());
    return cli::bad_usage;
  }
}
