#include <cuvette/error.hpp>

#include "cli/log.hpp"
#include "cli/options.hpp"
#include "report/changes.hpp"
#include "results/file.hpp"

namespace cuvette::detail::cli {
namespace {

struct compare_request {
  std::string before;
  std::string after;
  results::compare_options options;
  output_paths output;
};

int compare_files(const compare_request& request) {
  request.output.prepare({request.before, request.after});
  const results::run before = results::read_results(request.before);
  const results::run after = results::read_results(request.after);
  const results::run_comparison comparison = results::compare(before, after, request.options);
  if (before.context.emulated()) log::warning("these are times of the emulation, not of a GPU");
  if (!before.complete || !after.complete) log::warning("one of these runs is unfinished");
  if (comparison.common.empty()) log::warning("the files have no case in common");

  const bool aside = request.output.uses_standard_output();
  print(report::to_text(comparison, print_in_colour(aside)), aside);
  if (!request.output.markdown.empty()) {
    base::write_file(request.output.markdown, report::to_markdown(comparison));
  }
  return comparison.regressed() ? 1 : 0;
}

}  // namespace

subcommand compare_command() {
  const auto request = std::make_shared<compare_request>();
  return {
      "compare",
      "Compare two results files; exit with 1 on a regression",
      {{{"OLD", "", "The results to measure against", into(request->before), false, true},
        {"NEW", "", "The results to judge", into(request->after), false, true},
        percentage_option("--threshold", request->options.threshold, "Ignore changes up to this"),
        {"--across-devices", "", "Allow different GPU models",
         into(request->options.across_devices)},
        {"--markdown", "FILE", "Write the comparison as Markdown",
         into(request->output.markdown)}}},
      "cuvette compare main.json branch.json --threshold 5%",
      [request] { return compare_files(*request); }};
}

}  // namespace cuvette::detail::cli
