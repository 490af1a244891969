#include "cli/sweep.hpp"

#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "cli/log.hpp"
#include "report/progress.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::cli {
namespace {

bool is_file(const std::string& name) { return name.ends_with(".cu"); }

sweep::plan_outcome run_with_progress(sweep::worker_pool& workers, cases::plan chosen,
                                      const sweep::plan_options& options) {
  report::progress_bar progress;
  const auto above_the_bar = [&](void (*write)(const std::string&)) {
    return [&progress, write](const std::string& text) {
      progress.clear();
      write(text);
    };
  };
  const auto finished = [&](const results::case_record& record) {
    log::detail(fmt::format("{}: {}", record.id.title(), cuvette::to_string(record.state)));
    progress.advance();
  };
  sweep::defer_interruptions();
  return sweep::run_plan(workers, std::move(chosen), options,
                         {.start = [&](std::size_t cases) { progress.start(cases); },
                          .finished = finished,
                          .note = above_the_bar(log::info),
                          .warning = above_the_bar(log::warning),
                          .tick = [&] { progress.draw(); }});
}

}  // namespace

sweep::pool_options sweep_options::workers_with_files() const {
  sweep::pool_options chosen = workers;
  sweep::sources& experiments = chosen.experiments;
  std::ranges::copy_if(names, std::back_inserter(experiments.files), is_file);
  if (experiments.files.empty() &&
      experiments.compile_flags.size() + experiments.link_flags.size() > 0) {
    throw usage_error("-I, -D, -L, -l and --flag apply to .cu files that are given by path");
  }
  if (experiments.files.empty() && !experiments.architectures.empty()) {
    log::warning(
        "--arch applies to .cu files that are given by path; built-in experiments follow the build "
        "option gpu_architectures");
  }
  return chosen;
}

cases::selection sweep_options::selection() const {
  std::vector<std::string> patterns = names;
  const bool has_files = std::erase_if(patterns, is_file) > 0;
  if (all || (patterns.empty() && has_files)) patterns.emplace_back("*");
  if (patterns.empty()) {
    throw usage_error("name an experiment or a .cu file, or give --all; 'cuvette list' shows them");
  }
  return {patterns, axes};
}

int run_sweep(const sweep_options& options, const sweep_steps& steps) {
  sweep::pool_options wanted = options.workers_with_files();
  const cases::selection named = options.selection();
  const output_paths& output = options.output;
  output.prepare(wanted.experiments.files);
  if (output.uses_standard_output() && wanted.output == sweep::worker_output::inherited) {
    wanted.output = sweep::worker_output::to_stderr;
  }
  const results::run_mode mode = options.run.dispatch.job.mode;
  sweep::worker_pool workers(wanted, mode);
  cases::plan chosen(
      workers.catalog, named, mode,
      cases::default_size_on(mode == results::run_mode::predict ? backend::target::model
                                                                : workers.context.where));
  if (!workers.why_no_gpu.empty())
    log::info("emulating on the CPU, at small sizes: " + workers.why_no_gpu);

  sweep::plan_options how = options.run;
  how.results_path = output.json;
  if (steps.choose_machine) how.predict_for = steps.choose_machine(workers.context, chosen);
  const auto [all, early_end] = run_with_progress(workers, std::move(chosen), how);

  // After an early end, the exports of an older, whole run are worth more than these would be.
  const output_paths only_json{.json = output.uses_standard_output() ? "-" : ""};
  publish(all, steps.tabulate(all, workers.catalog), early_end ? only_json : output);
  if (!early_end) return exit_status(all, options.strict);
  if (!output.json.empty() && !base::is_stream(output.json) && !all.cases.empty() &&
      !all.context.predicted()) {
    log::info(fmt::format("the finished cases are in '{}'; --resume runs the rest", output.json));
  }
  std::rethrow_exception(early_end);
}

}  // namespace cuvette::detail::cli
