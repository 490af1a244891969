#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "cli/predictions.hpp"
#include "report/summary.hpp"

namespace cuvette::cli {
namespace {

using namespace detail;

struct run_request {
  sweep_options sweep;
  std::optional<machine> profile;
  bool no_predictions = false;
};

void add_limiters(const run_request& request, results& all, const plan& sweep) {
  constexpr std::size_t most_cases = 500;  // beyond which nobody reads the column
  if (request.no_predictions || request.sweep.dispatch.job.mode != job_mode::run) return;
  if (!request.profile && all.cases.size() > most_cases) return;
  const std::optional<machine> profile =
      request.profile ? request.profile : machine_for(all.context);
  if (!profile) {
    log::info(
        "no limiters are shown, since this GPU has no profile; 'cuvette calibrate' measures one");
    return;
  }
  try {
    add_predictions(all, sweep, *profile, request.sweep);
  } catch (const error& cause) {  // the measurements stand without them
    log::info(fmt::format("no limiters are shown: {}; 'cuvette predict' tells more", cause.what()));
  }
}

}  // namespace

subcommand run_command() {
  const auto request = std::make_shared<run_request>();
  sweep_options& options = request->sweep;
  return {
      "run",
      "Verify and time experiments",
      {selection_options(options),
       execution_options(options),
       {{"--profile", "",
         "Instead of timing, launch each case once in the NVTX range 'cuvette', for Nsight",
         [&options](const std::string&) { options.dispatch.job.mode = job_mode::profile; }},
        machine_option(request->profile,
                       "The profile for limiters and predictions (default: this GPU's, or h200)"),
        {"--no-predict", "", "Show no limiters or predictions", into(request->no_predictions)}},
       timing_options(options),
       build_options(options),
       output_options(options.output)},
      "cuvette run copy difference -a n=2^28\n"
      "cuvette run 'copy/opt*' -a 'n[pow2]=[12:28:2]' -a blocksize=128,256 --json copy.json\n"
      "cuvette run mine.cu -I include",
      [request] {
        return run_sweep(
            request->sweep,
            {.annotate = [&](results& all,
                             const plan& sweep) { add_limiters(*request, all, sweep); },
             .tabulate = [](const results& all, const auto&) { return results_table(all); }});
      }};
}

}  // namespace cuvette::cli
