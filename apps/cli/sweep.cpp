#include "cli/sweep.hpp"

#include <cuvette/error.hpp>

#include <array>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "cli/log.hpp"
#include "report/progress.hpp"
#include "results/file.hpp"
#include "sweep/compute_sanitizer.hpp"
#include "sweep/interruption.hpp"
#include "sweep/resume.hpp"

namespace cuvette::cli {
namespace {

using namespace detail;

run_context describe_run(const laboratory& lab, const job_options& job) {
  constexpr std::array commands{"run", "check", "tune", "profile", "predict"};
  run_context context = lab.context;
  context.command = commands.at(static_cast<std::size_t>(job.mode));
  context.cache = job.cold_cache ? "cold" : "warm";
  context.seed = job.seed;
  return context;
}

void execute(laboratory& lab, const plan& sweep, const sweep_options& options,
             const std::function<void(case_record)>& store) {
  progress_bar progress(sweep.case_count());
  const dispatch_listener listener{
      .result =
          [&](case_record record) {
            log::detail(fmt::format("{}: {}", title(record), cuvette::to_string(record.state)));
            store(std::move(record));
            progress.advance();
          },
      .notice =
          [&](const std::string& text) {
            progress.clear();
            log::warning(text);
          },
      .tick = [&] { progress.draw(); }};
  if (!options.sanitizer_tools.empty() && !lab.context.emulated()) {
    lab.close();
    log::info("running under compute-sanitizer: " + join(options.sanitizer_tools, ", "));
    if (lab.stations.size() > 1) log::warning("it uses the first of --devices alone");
    dispatch_under_sanitizer(sweep, lab.stations.front().command, options.sanitizer_tools,
                             options.dispatch, listener);
  } else {
    dispatch(sweep, sweep.jobs(), lab.stations, options.dispatch, listener);
    lab.close();
  }
}

}  // namespace

selection sweep_options::take_selection() {
  selection chosen{.patterns = {}, .axes = axes};
  sources& experiments = lab.experiments;
  for (const std::string& name : names) {
    (name.ends_with(".cu") ? experiments.files : chosen.patterns).push_back(name);
  }
  if (experiments.files.empty() &&
      experiments.compile_flags.size() + experiments.link_flags.size() > 0) {
    throw usage_error("-I, -D, -L, -l and --flag apply to .cu files that are given by path");
  }
  if (all || (chosen.patterns.empty() && !experiments.files.empty()))
    chosen.patterns.emplace_back("*");
  if (chosen.patterns.empty()) {
    throw usage_error("name an experiment or a .cu file, or give --all; 'cuvette list' shows them");
  }
  return chosen;
}

int run_sweep(sweep_options& options, const sweep_steps& steps) {
  const selection chosen = options.take_selection();
  options.output.prepare(options.lab.experiments.files);
  if (options.output.uses_standard_output()) options.lab.output = worker_output::to_stderr;
  laboratory lab(options.lab);
  plan sweep(lab.catalog, chosen, options.dispatch.job.mode, lab.context.emulated());
  if (!lab.why_no_gpu.empty())
    log::info(fmt::format("emulating on the CPU, at small sizes: {}", lab.why_no_gpu));

  results all{.context = describe_run(lab, options.dispatch.job), .cases = {}, .complete = false};
  const std::vector<std::string> keys = sweep.keys();
  if (options.shard) {
    all.context.shard = options.shard;
    all.context.shard->sweep = fmt::format("{:x}", hash_text(join(keys, "\n")));
    sweep.keep_shard(options.shard->index, options.shard->count);
  }
  const plan whole = sweep;
  if (options.resume) {
    resume(options.output.json, all, sweep);
    log::info(fmt::format("resuming: {} done, {} to go", counted(all.cases.size(), "case"),
                          sweep.case_count()));
  }
  std::optional<results_writer> writer;
  if (!options.output.json.empty()) writer.emplace(options.output.json);

  defer_interruptions();
  std::exception_ptr early_end;
  try {
    execute(lab, sweep, options, [&](case_record record) {
      all.cases.push_back(std::move(record));
      if (writer) writer->update(all);
    });
    if (steps.annotate) steps.annotate(all, whole);
    all.complete = true;
  } catch (...) {  // what has finished is still shown
    early_end = std::current_exception();
    lab.stations.clear();
  }
  sort_like(all.cases, keys);
  if (writer) writer->finish(all);
  // After an early end, the exports of an older, whole run are worth more than these would be.
  const output_paths only_json{.json = options.output.uses_standard_output() ? "-" : ""};
  publish(all, steps.tabulate(all, lab.catalog), early_end ? only_json : options.output);
  if (!early_end) return exit_status(all);
  if (writer && !is_stream(options.output.json) && !all.cases.empty()) {
    log::info(
        fmt::format("the finished cases are in '{}'; --resume runs the rest", options.output.json));
  }
  std::rethrow_exception(early_end);
}

}  // namespace cuvette::cli
