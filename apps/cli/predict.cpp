#include <cuvette/error.hpp>

#include "cli/options.hpp"
#include "report/summary.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::cli {
namespace {

int predict_times(sweep_options options) {
  if (options.workers.where == backend::target::gpu)
    throw usage_error("--backend: a prediction needs no GPU");
  options.workers.output = sweep::worker_output::discarded;
  options.run.dispatch.job.mode = results::run_mode::predict;
  if (!options.run.predict_for)
    options.run.predict_for = model::find_machine("h200", sweep::machine_folders());
  return run_sweep(options, {.tabulate = [](const results::run& all, const auto&) {
                     return report::results_table(all);
                   }});
}

}  // namespace

subcommand predict_command() {
  const auto request = std::make_shared<sweep_options>();
  sweep_options& options = *request;
  return {
      "predict",
      "Predict the time on a GPU, and name what limits it, without that GPU",
      {selection_options(options),
       {machine_option(options, "h200, h100, or a profile from 'cuvette calibrate' (default h200)"),
        cache_option(options), jobs_option(options, "Trace so many cases at once"),
        backend_option(options,
                       "What traces the kernels: auto takes ptx, since cpu sees no instructions")},
       build_options(options),
       output_options(options.output)},
      "cuvette predict copy --machine h200 -a n=2^28 -a blocksize=32,256,1024",
      [request] { return predict_times(*request); }};
}

}  // namespace cuvette::detail::cli
