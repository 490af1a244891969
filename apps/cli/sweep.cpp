#include "cli/sweep.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "cli/broken_files.hpp"
#include "cli/launches.hpp"
#include "cli/log.hpp"
#include "report/progress.hpp"
#include "results/doubts.hpp"
#include "results/file.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::cli {
namespace {

bool is_file(const std::string& name) { return name.ends_with(".cu"); }

std::vector<std::string> experiments_in(const cases::selection& named) {
  std::set<std::string> names;
  for (const std::string& pattern : named.patterns)
    names.insert(pattern.substr(0, pattern.find('/')));
  return {names.begin(), names.end()};
}

void warn_of_no_counters(const std::string& why) {
  static bool has_warned = false;  // a sweep may start again, on the cpu backend
  if (!std::exchange(has_warned, true))
    log::warning("hardware counters cannot be read, so emulated ones stand in: " + why);
}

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
                          .no_counters = warn_of_no_counters,
                          .tick = [&] { progress.draw(); }});
}

std::optional<sweep::gate> read_gate(const sweep_options& options) {
  if (options.against.empty()) return std::nullopt;
  if (options.run.dispatch.job.mode != results::run_mode::run) {
    throw usage_error("--against compares times, so it cannot go with --profile");
  }
  return sweep::gate{results::read_results(options.against), options.comparing};
}

/// The earlier run's cases stand in for the axes, and for the names too, where those are not given.
void fit_plan_to(const sweep::gate& against, cases::plan& chosen, const sweep_options& options,
                 const std::vector<cases::experiment_info>& catalog) {
  if (options.axes.empty()) chosen.repeat(catalog, against.before);
  if (!options.names.empty() || options.all) return;
  std::set<std::string> earlier;
  for (const results::case_record& record : against.before.cases)
    earlier.insert(record.id.experiment);
  chosen.keep_cases([&](const results::case_id& id) { return earlier.contains(id.experiment); });
}

results::run_comparison compare_with(const sweep::gate& against, const results::run& all) {
  if (all.context.emulated()) log::warning("these are times of the emulation, not of a GPU");
  return results::compare(against.before, all, against.options);
}

sweep::worker_pool start_workers(sweep::pool_options wanted, const sweep_options& options) try {
  wanted.experiments.keep_going = true;
  return {std::move(wanted), options.run.dispatch.job.mode};
} catch (const sweep::build_error& cause) {
  publish_failures(cause, options);
  throw;
}

bool is_on_ptx(const sweep::worker_pool& workers) {
  return workers.context.backend_name() == "ptx";
}

/// What keeps the ptx backend from running any case of some experiment; empty if nothing does.
std::string obstacle_to_an_experiment(const results::run& all) {
  std::map<std::string, std::string> obstacles;
  std::set<std::string> have_run;
  for (const results::case_record& record : all.cases) {
    if (record.skipped_because == results::skip_cause::needs_gpu)
      obstacles.emplace(record.id.experiment, record.message);
    if (record.state != status::skipped) have_run.insert(record.id.experiment);
  }
  std::erase_if(obstacles, [&](const auto& each) { return have_run.contains(each.first); });
  return obstacles.empty() ? "" : obstacles.begin()->second;
}

void show_launches(const results::run& all, bool aside) {
  const report::table launches = launch_table(all);
  if (!launches.rows.empty()) print('\n' + launches.to_text(print_in_colour(aside)), aside);
}

}  // namespace

sweep::pool_options sweep_options::workers_with_files() const {
  sweep::pool_options chosen = workers;
  sweep::sources& experiments = chosen.experiments;
  experiments.verbose = log::shows_details();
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
  if (all || (patterns.empty() && (has_files || !against.empty()))) patterns.emplace_back("*");
  if (patterns.empty()) {
    throw usage_error("name an experiment or a .cu file, or give --all; 'cuvette list' shows them");
  }
  return {patterns, axes, run.dispatch.job.baseline};
}

int run_sweep(const sweep_options& options, const sweep_steps& steps) {
  sweep::pool_options wanted = options.workers_with_files();
  const cases::selection named = options.selection();
  const output_paths& output = options.output;
  // A results file has its worker's digest, which --resume and merge need the same for any names.
  if (output.json.empty()) wanted.experiments.needed = experiments_in(named);
  std::vector<std::string> inputs = wanted.experiments.files;
  inputs.push_back(options.against);
  output.prepare(inputs);
  std::optional<sweep::gate> gate = read_gate(options);
  if (output.uses_standard_output() && wanted.output == sweep::worker_output::inherited) {
    wanted.output = sweep::worker_output::to_stderr;
  }
  const results::run_mode mode = options.run.dispatch.job.mode;
  sweep::worker_pool workers = start_workers(wanted, options);
  cases::plan chosen(
      workers.catalog, workers.failures.empty() ? named : within(workers.catalog, named),
      steps.planned_as.value_or(mode),
      cases::default_size_on(mode == results::run_mode::predict ? backend::target::model
                                                                : workers.context.where));
  if (!workers.why_no_gpu.empty())
    log::info(fmt::format("emulating {}on the CPU, at small sizes: {}",
                          is_on_ptx(workers) ? "nvcc's PTX " : "", workers.why_no_gpu));
  if (workers.context.backend_name() == "cpu" && mode == results::run_mode::check &&
      !wanted.experiments.files.empty()) {
    log::info(fmt::format("nvcc has not seen this code, and a GPU may run it differently; {}",
                          sweep::lack_of_ptx().empty()
                              ? "--backend ptx checks what nvcc makes of it"
                              : "with a CUDA toolkit, Cuvette checks what nvcc makes of it"));
  }

  sweep::plan_options how = options.run;
  how.results_path = output.json;
  how.dispatch.job.checks_full_shape = mode == results::run_mode::check && chosen.chooses_sizes();
  if (gate) {
    fit_plan_to(*gate, chosen, options, workers.catalog);
    how.against = &*gate;
  }
  if (steps.choose_machine) how.predict_for = steps.choose_machine(workers.context, chosen);
  const auto [all, early_end] = run_with_progress(workers, std::move(chosen), how);

  if (is_on_ptx(workers) && !wanted.where && !early_end && !options.run.resume &&
      !options.run.shard) {
    const std::string obstacle = obstacle_to_an_experiment(all);
    const auto on_cpu =
        mode == results::run_mode::check ? backend::target::cpu_checked : backend::target::cpu;
    if (!obstacle.empty() && sweep::try_build(wanted.experiments, on_cpu)) {
      log::info(fmt::format("taking the cpu backend instead: {}", obstacle));
      sweep_options again = options;
      again.workers.where = backend::target::cpu;
      return run_sweep(again, steps);
    }
  }

  if (steps.show) {
    if (early_end) std::rethrow_exception(early_end);
    steps.show(all, workers);
    for (const std::string& doubt : results::doubts(all)) log::warning(doubt);
    return exit_status(all, options.strict);
  }

  // After an early end, the exports of an older, whole run are worth more than these would be.
  const output_paths only_json{.json = output.uses_standard_output() ? "-" : ""};
  std::optional<results::run_comparison> comparison;
  if (gate && !early_end) comparison = compare_with(*gate, all);
  publish(all, steps.tabulate(all, workers.catalog), early_end ? only_json : output, comparison,
          options.strict);
  if (log::shows_details()) show_launches(all, output.uses_standard_output());
  if (!early_end) {
    return std::max(exit_status(all, options.strict),
                    comparison ? exit_status(*comparison, options.strict) : 0);
  }
  if (!output.json.empty() && !base::is_stream(output.json) && !all.cases.empty() &&
      !all.context.predicted()) {
    log::info(fmt::format("the finished cases are in '{}'; --resume runs the rest", output.json));
  }
  std::rethrow_exception(early_end);
}

}  // namespace cuvette::detail::cli
