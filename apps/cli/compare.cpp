#include <cuvette/error.hpp>

#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "report/comparison.hpp"
#include "results/file.hpp"

namespace cuvette::cli {
namespace {

struct compare_request {
  std::string before;
  std::string after;
  detail::compare_options options;
  output_paths output;
};

int compare_files(const compare_request& request) {
  request.output.prepare();
  const detail::results before = detail::read_results(request.before);
  const detail::results after = detail::read_results(request.after);
  const detail::run_comparison comparison = detail::compare(before, after, request.options);
  if (before.context.emulated()) log::warning("these are times of the emulation, not of a GPU");
  if (!before.complete || !after.complete) log::warning("one of these runs is unfinished");
  if (comparison.common.empty()) log::warning("the files have no case in common");

  const bool aside = request.output.uses_standard_output();
  print(detail::to_text(comparison, print_in_colour(aside)), aside);
  if (!request.output.markdown.empty()) {
    detail::write_file(request.output.markdown, detail::to_markdown(comparison));
  }
  return comparison.regressed() ? 1 : 0;
}

}  // namespace

subcommand add_compare(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("compare", "Compare two results files; exit with 1 on a regression");
  auto request = std::make_shared<compare_request>();
  parser->add_option("OLD", request->before, "The results to measure against")->required()->type_name("");
  parser->add_option("NEW", request->after, "The results to judge")->required()->type_name("");
  add_percentage(*parser, "--threshold", request->options.threshold, "Ignore changes up to this");
  parser->add_flag("--across-devices", request->options.across_devices, "Allow different GPU models");
  parser->add_option("--markdown", request->output.markdown, "Write the comparison as Markdown")
      ->type_name("FILE");
  return {parser, [request] { return compare_files(*request); }};
}

}  // namespace cuvette::cli
