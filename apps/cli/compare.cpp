#include <future>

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
  bool strict = false;
  output_paths output;
};

int compare_files(const compare_request& request) {
  request.output.prepare({request.before, request.after});
  auto reading = std::async(std::launch::async, results::read_results, request.after);
  const results::run before = results::read_results(request.before);
  const results::run after = reading.get();
  const results::run_comparison comparison = results::compare(before, after, request.options);
  if (!request.output.markdown.empty()) {
    base::write_file(request.output.markdown, report::to_markdown(comparison));
  }
  if (before.context.emulated()) log::warning("these are times of the emulation, not of a GPU");
  show(comparison, request.output.uses_standard_output());
  return exit_status(comparison, request.strict);
}

}  // namespace

subcommand compare_command() {
  const auto request = std::make_shared<compare_request>();
  return {"compare",
          "Compare two results files; exit with 1 on a regression",
          {{{"OLD", "", "The results to measure against", into(request->before), false, true},
            {"NEW", "", "The results to judge", into(request->after), false, true}},
           comparison_options(request->options),
           {strict_option(request->strict),
            {"--markdown", "FILE", "Write the comparison as Markdown",
             into(request->output.markdown)}}},
          "cuvette compare main.json branch.json --threshold 5%",
          [request] { return compare_files(*request); }};
}

}  // namespace cuvette::detail::cli
