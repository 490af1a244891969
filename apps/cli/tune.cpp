#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "report/ranking.hpp"

namespace cuvette::detail::cli {
namespace {

report::table rank(const results::run& all, const std::vector<std::string>& tuned) {
  for (const std::string& axis : tuned) {
    if (std::ranges::none_of(all.cases, [&](const results::case_record& record) {
          return results::find_axis(record.id.params, axis) != nullptr;
        })) {
      log::warning("--over: no case has an axis named '" + axis + "'");
    }
  }
  if (all.context.emulated())
    log::warning(
        "this ranks the emulation, which says nothing about a GPU; --machine predicts one");
  return report::ranking_table(all, tuned);
}

void refuse_what_needs_a_run(const sweep_options& options) {
  const cases::job_options& job = options.run.dispatch.job;
  for (const auto& [name, given] :
       {std::pair{"--backend gpu", options.workers.where == backend::target::gpu},
        {"--devices", !options.workers.devices.empty()},
        {"--dump", !job.dump_folder.empty()},
        {"--resume", options.run.resume},
        {"--sustained", job.sustained}}) {
    if (given) {
      throw usage_error(fmt::format(
          "--machine predicts the times and runs nothing, so {} cannot go with it", name));
    }
  }
}

int tune_cases(sweep_options options, const std::vector<std::string>& tuned) {
  if (options.run.predict_for) {
    refuse_what_needs_a_run(options);
    options.workers.output = sweep::worker_output::discarded;
    options.run.dispatch.job.mode = results::run_mode::predict;
  }
  return run_sweep(options,
                   {.planned_as = results::run_mode::tune,
                    .tabulate = [&](const auto& all, const auto&) { return rank(all, tuned); }});
}

}  // namespace

subcommand tune_command() {
  const auto options = std::make_shared<sweep_options>();
  const auto over = std::make_shared<std::vector<std::string>>();
  options->run.dispatch.job.mode = results::run_mode::tune;
  return {"tune",
          "Find the fastest verified variant, constants and block size",
          {selection_options(*options),
           {{"--over", "AXIS",
             "Let the values of this member of params compete, instead of each having a winner",
             into(*over), true},
            machine_option(*options,
                           "Rank by the times predicted for h200, h100 or a profile, with no GPU; "
                           "nothing is verified"),
            jobs_option(*options, "With --machine, trace so many cases at once")},
           execution_options(*options),
           timing_options(*options),
           build_options(*options),
           output_options(options->output)},
          "cuvette tune copy -a n=2^26 -a 'blocksize=[32:1024:32]'\n"
          "cuvette tune transpose --machine h100",
          [options, over] { return tune_cases(*options, *over); }};
}

}  // namespace cuvette::detail::cli
