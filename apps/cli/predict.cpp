#include "cli/options.hpp"
#include "cli/predictions.hpp"
#include "model/prediction.hpp"
#include "report/summary.hpp"
#include "results/file.hpp"

namespace cuvette::cli {
namespace {

using namespace detail;

struct predict_request {
  sweep_options sweep;
  std::optional<machine> profile;
};

int predict_cases(predict_request& request) {
  sweep_options& options = request.sweep;
  const machine profile =
      request.profile ? *request.profile : find_machine("h200", machine_folders());
  const selection chosen = options.take_selection();
  options.output.prepare(options.lab.experiments.files);
  laboratory lab = tracing_laboratory(options.lab);
  const plan sweep(lab.catalog, chosen, job_mode::trace, false);

  const bool cold = options.dispatch.job.cold_cache;
  results all{.context = lab.context, .cases = {}};
  all.context.backend = "predicted";
  all.context.command = "predict";
  all.context.device = profile.device;
  all.context.cache = cold ? "cold" : "warm";
  all.context.seed = options.dispatch.job.seed;
  trace(lab, sweep, sweep.jobs(), profile, options.dispatch, [&](case_record record) {
    if (!record.trace.empty()) {
      record.predicted = predict(profile, record, cold);
      const double time = record.predicted->time_ns;
      record.time_ns = {time, time, time};
      record.trace.clear();
    } else if (record.state == status::unchecked) {
      record.state = status::skipped;
      record.message = "it launches nothing";
    }
    all.cases.push_back(std::move(record));
  });
  sort_like(all.cases, sweep.keys());
  if (!options.output.json.empty()) write_file(options.output.json, to_json(all));
  publish(all, results_table(all), options.output);
  return exit_status(all);
}

}  // namespace

subcommand predict_command() {
  const auto request = std::make_shared<predict_request>();
  sweep_options& options = request->sweep;
  return {"predict",
          "Predict the time on a GPU, and name what limits it, without that GPU",
          {selection_options(options),
           {machine_option(request->profile,
                           "h200, h100, or a profile from 'cuvette calibrate' (default h200)"),
            cache_option(options)},
           build_options(options),
           output_options(options.output)},
          "cuvette predict copy --machine h200 -a n=2^28 -a blocksize=32,256,1024",
          [request] { return predict_cases(*request); }};
}

}  // namespace cuvette::cli
