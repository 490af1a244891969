#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "report/summary.hpp"
#include "results/metric.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::cli {
namespace {

struct run_request {
  sweep_options sweep;
  bool no_predictions = false;
};

std::optional<model::machine> machine_for_limiters(const run_request& request,
                                                   const results::run_context& context,
                                                   const cases::plan& chosen) {
  constexpr std::size_t most_cases = 500;  // beyond which nobody reads the column
  const sweep::plan_options& options = request.sweep.run;
  if (request.no_predictions || options.dispatch.job.mode != results::run_mode::run)
    return std::nullopt;
  if (options.predict_for) return options.predict_for;
  if (chosen.case_count() > most_cases * (options.shard ? options.shard->count : 1))
    return std::nullopt;
  std::optional<model::machine> profile = sweep::machine_for(context);
  if (!profile) {
    log::info(
        "no limiters are shown, since this GPU has no profile; 'cuvette calibrate' measures one");
  }
  return profile;
}

/// A metric has "__" and a suffix after a dot. With either, a misspelt one is still told from the
/// name of an experiment.
bool looks_like_metrics(const std::string& word) {
  if (word.starts_with('-') || word.ends_with(".cu") || word.find('/') != std::string::npos)
    return false;
  return word == results::metric::default_set || word.find("__") != std::string::npos ||
         word.find_first_of(".,") != std::string::npos;
}

option counters_option(std::vector<std::string>& metrics) {
  const auto take = [&metrics](const std::string& list) {
    for (const std::string& name : base::split(list, ',')) {
      if (metrics.emplace_back(base::trim(name)).empty())
        throw usage_error(fmt::format("'{}' has an empty name", list));
    }
  };
  return {.names = "--counters",
          .value = "[METRIC,...]",
          .help = "After timing, read hardware counters: a default set, or these, by CUPTI's names",
          .take = take,
          .repeats = true,
          .group = "Measuring",
          .implied_value = results::metric::default_set,
          .takes_word = looks_like_metrics};
}

int run_cases(const run_request& request) {
  const sweep::plan_options& options = request.sweep.run;
  if (!options.counters.empty() && options.dispatch.job.mode == results::run_mode::profile)
    throw usage_error("--profile leaves the counters to Nsight, so it cannot go with --counters");
  return run_sweep(request.sweep,
                   {.choose_machine =
                        [&](const auto& context, const auto& chosen) {
                          return machine_for_limiters(request, context, chosen);
                        },
                    .tabulate = [](const results::run& all,
                                   const auto&) { return report::results_table(all); }});
}

}  // namespace

subcommand run_command() {
  const auto request = std::make_shared<run_request>();
  sweep_options& options = request->sweep;
  return {"run",
          "Verify and time experiments",
          {selection_options(options),
           execution_options(options),
           {{"--profile", "",
             "Instead of timing, launch each case once in the NVTX range 'cuvette', for Nsight",
             [&options](const std::string&) {
               options.run.dispatch.job.mode = results::run_mode::profile;
             }},
            machine_option(
                options, "The profile for limiters and predictions (default: this GPU's, or h200)"),
            {"--no-predict", "", "Show no limiters or predictions", into(request->no_predictions)}},
           timing_options(options),
           {counters_option(options.run.counters)},
           {{.names = "--against",
             .value = "OLD.json",
             .help = "Exit with 1 if a case is slower than in this file, and so again in a fresh "
                     "worker; without -a, its cases are run",
             .take = into(options.against),
             .group = "Comparing"}},
           comparison_options(options.comparing),
           build_options(options),
           output_options(options.output)},
          "cuvette run copy difference -a n=2^28\n"
          "cuvette run 'copy/opt*' -a 'n[pow2]=[12:28:2]' -a blocksize=128,256 --json copy.json\n"
          "cuvette run transpose --counters\n"
          "cuvette run mine.cu -I include --against main.json",
          [request] { return run_cases(*request); }};
}

}  // namespace cuvette::detail::cli
