#include "cli/commands.hpp"
#include "report/summary.hpp"

namespace cuvette::cli {

subcommand add_run(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("run", "Verify and time experiments");
  auto options = std::make_shared<sweep_options>();
  add_selection_options(*parser, *options);
  add_execution_options(*parser, *options);
  parser->add_flag_callback(
      "--profile", [options] { options->dispatch.job.mode = detail::job_mode::profile; },
      "Instead of timing, launch each case once in the NVTX range 'cuvette', for Nsight");
  add_timing_options(*parser, *options);
  add_output_options(*parser, options->output);
  parser->footer(
      "Examples:\n"
      "  cuvette run copy difference -a n=2^28\n"
      "  cuvette run 'copy/opt*' -a 'n[pow2]=[12:28:2]' -a blocksize=128,256 --json copy.json\n"
      "  cuvette run mine.cu -I include");
  return {parser, [options] {
            return run_sweep(*options, {.tabulate = [](const detail::results& all, const auto&) {
                               return detail::results_table(all);
                             }});
          }};
}

}  // namespace cuvette::cli
