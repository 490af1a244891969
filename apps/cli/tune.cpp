#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "report/ranking.hpp"

namespace cuvette::cli {
namespace {

detail::table rank(const detail::results& all, const std::vector<detail::experiment_info>& catalog,
                   std::vector<std::string> tuned) {
  for (const std::string& axis : tuned) {
    if (std::ranges::none_of(all.cases, [&](const detail::case_record& record) {
          return detail::find_axis(record.params, axis) != nullptr;
        })) {
      log::warning("--over: no case has an axis named '" + axis + "'");
    }
  }
  tuned.emplace_back(detail::blocksize_axis);
  for (const detail::experiment_info& experiment : catalog) {
    if (std::ranges::find(all.cases, experiment.name, &detail::case_record::experiment) == all.cases.end()) {
      continue;
    }
    for (const detail::variant_info& variant : experiment.variants) {
      for (const auto& constant : variant.constants) tuned.push_back(constant.first);
    }
  }
  if (all.context.emulated()) log::warning("this ranks the emulation, which says nothing about a GPU");
  return detail::ranking_table(all, tuned);
}

}  // namespace

subcommand add_tune(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("tune", "Find the fastest verified variant, constants and block size");
  auto options = std::make_shared<sweep_options>();
  auto over = std::make_shared<std::vector<std::string>>();
  options->dispatch.job.mode = detail::job_mode::tune;
  add_selection_options(*parser, *options);
  add_repeatable(*parser, "--over", [over](const std::string& axis) { over->push_back(axis); },
                 "Let the values of this member of params compete, instead of each having a winner")
      ->type_name("AXIS");
  add_execution_options(*parser, *options);
  add_timing_options(*parser, *options);
  add_output_options(*parser, options->output);
  parser->footer("Example:\n  cuvette tune copy -a n=2^26 -a 'blocksize=[32:1024:32]'");
  return {parser, [options, over] {
            return run_sweep(*options, {.tabulate = [over](const auto& all, const auto& catalog) {
                               return rank(all, catalog, *over);
                             }});
          }};
}

}  // namespace cuvette::cli
