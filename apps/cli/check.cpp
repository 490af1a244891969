#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/summary.hpp"
#include "runner/sanitizer.hpp"

namespace cuvette::cli {
namespace {

std::vector<std::string> sanitizer_tools(const std::string& choice) {
  const bool installed = detail::find_compute_sanitizer().has_value();
  if (choice == "none" || (choice == "auto" && !installed)) return {};
  const std::vector<std::string> known{"memcheck", "racecheck", "synccheck", "initcheck"};
  if (choice == "auto") return {known.begin(), known.end() - 1};  // poison does initcheck's job
  std::vector<std::string> tools = detail::split(choice, ',');
  for (const std::string& tool : tools) {
    if (std::ranges::find(known, tool) == known.end()) {
      throw usage_error(detail::concat("--sanitizer: '", tool, "' is none of auto, none, ",
                                       detail::join(known, ", ")));
    }
  }
  if (!installed) throw usage_error("--sanitizer: compute-sanitizer is not installed");
  return tools;
}

}  // namespace

subcommand add_check(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("check", "Look for wrong results, races and bad accesses, at awkward sizes");
  auto options = std::make_shared<sweep_options>();
  auto sanitizer = std::make_shared<std::string>("auto");
  options->dispatch.job.mode = detail::job_mode::check;
  options->lab.instrumented = true;
  add_selection_options(*parser, *options);
  add_execution_options(*parser, *options);
  parser->add_option("--sanitizer", *sanitizer,
                     "On a GPU, compute-sanitizer's tools: a list, none, or auto, which is "
                     "memcheck,racecheck,synccheck if it is installed")
      ->type_name("TOOLS");
  add_output_options(*parser, options->output);
  parser->footer("Example:\n  cuvette check --all --backend cpu");
  return {parser, [options, sanitizer] {
            options->sanitizer_tools = sanitizer_tools(*sanitizer);
            return run_sweep(*options, {.tabulate = [](const detail::results& all, const auto&) {
                               return detail::check_table(all);
                             }});
          }};
}

}  // namespace cuvette::cli
