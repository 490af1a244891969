#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "cli/options.hpp"
#include "report/summary.hpp"
#include "sweep/compute_sanitizer.hpp"

namespace cuvette::detail::cli {
namespace {

std::vector<std::string> sanitizer_tools(const std::string& choice) {
  const bool installed = sweep::find_compute_sanitizer().has_value();
  if (choice == "none" || (choice == "auto" && !installed)) return {};
  const std::vector<std::string> known{"memcheck", "racecheck", "synccheck", "initcheck"};
  if (choice == "auto") return {known.begin(), known.end() - 1};  // poison does initcheck's job
  std::vector<std::string> tools = base::split(choice, ',');
  for (const std::string& tool : tools) {
    if (std::ranges::find(known, tool) == known.end()) {
      throw usage_error(fmt::format("--sanitizer: '{}' is none of auto, none, {}", tool,
                                    base::join(known, ", ")));
    }
  }
  if (!installed) throw usage_error("--sanitizer: compute-sanitizer is not installed");
  return tools;
}

}  // namespace

subcommand check_command() {
  const auto options = std::make_shared<sweep_options>();
  const auto sanitizer = std::make_shared<std::string>("auto");
  options->run.dispatch.job.mode = results::run_mode::check;
  return {"check",
          "Look for wrong results, races and bad accesses, at awkward sizes",
          {selection_options(*options),
           execution_options(*options),
           {{"--sanitizer", "TOOLS",
             "On a GPU, compute-sanitizer's tools: a list, none, or auto, which is "
             "memcheck,racecheck,synccheck if it is installed",
             into(*sanitizer)},
            jobs_option(*options, "Without a GPU, check so many problems at once")},
           build_options(*options),
           output_options(options->output)},
          "cuvette check --all --backend ptx",
          [options, sanitizer] {
            options->run.sanitizer_tools = sanitizer_tools(*sanitizer);
            return run_sweep(*options, {.tabulate = [](const results::run& all, const auto&) {
              return report::check_table(all);
            }});
          }};
}

}  // namespace cuvette::detail::cli
