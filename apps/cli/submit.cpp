#include <cuvette/error.hpp>

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "cases/numbers.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "sweep/slurm.hpp"

namespace cuvette::detail::cli {
namespace {

struct submit_request {
  sweep_options sweep;
  sweep::submission job;
};

/// Options that the tasks get too, word for word.
option_list forwarded(option_list options, std::vector<std::string>& words) {
  for (option& each : options) {
    const std::string name = each.positional() ? "" : each.names.substr(each.names.rfind(',') + 1);
    each.take = [take = each.take, name, &words](const std::string& value) {
      take(value);
      words.push_back(name.empty() || value.empty() ? name + value
                                                    : fmt::format("{}={}", name, value));
    };
  }
  return options;
}

/// Plans the sweep here, so that a mistake shows now and not after a wait in the queue.
std::size_t count_problems(const sweep_options& options) {
  sweep::pool_options wanted = options.workers_with_files();
  const cases::selection chosen = options.selection();
  if (wanted.where == backend::target::gpu) wanted.where.reset();  // a login node may lack nvcc
  wanted.output = sweep::worker_output::discarded;
  return cases::plan(sweep::read_catalog(wanted).experiments, chosen, results::run_mode::run,
                     cases::default_size::full)
      .jobs()
      .size();
}

int submit_sweep(submit_request& request) {
  sweep::submission& job = request.job;
  const std::size_t problems = count_problems(request.sweep);
  if (job.shards > problems) {
    log::info(fmt::format("the sweep has only {}, and so as many shards",
                          base::counted(problems, "problem")));
    job.shards = problems;
  }
  // Never "auto": on a node that grants no GPU, that would pass off the emulator's times.
  const backend::target where = request.sweep.workers.where.value_or(backend::target::gpu);
  job.run_arguments.push_back(fmt::format("--backend={}", backend::traits_of(where).backend));
  if (where == backend::target::gpu && !sweep::requests_gpu(job.sbatch_arguments)) {
    log::warning("no GPU is requested; most clusters need something like -- --gres=gpu:1");
  }
  if (job.folder.empty())
    job.folder = "cuvette-sweep-" + fmt::format("{:x}", std::random_device{}());
  if (job.merged.empty()) job.merged = job.folder + "/results.json";
  const sweep::submitted_jobs jobs = sweep::submit(job);
  print(fmt::format("job {} runs {} in '{}'\njob {} then merges them into '{}'\n", jobs.array,
                    base::counted(job.shards, "shard"), base::printable(job.folder), jobs.merge,
                    base::printable(job.merged)));
  return 0;
}

}  // namespace

subcommand submit_command() {
  const auto request = std::make_shared<submit_request>();
  sweep_options& options = request->sweep;
  sweep::submission& job = request->job;
  const auto take_shards = [&job](const std::string& text) {
    const std::int64_t count = cases::parse_integer(text);
    if (count < 1) throw usage_error("there must be at least 1");
    job.shards = count;
  };
  return {"submit",
          "Run a sweep as a Slurm job array, and merge its shards",
          {forwarded(selection_options(options), job.run_arguments),
           {{.names = "--shards",
             .value = "N",
             .help = "The number of tasks",
             .take = take_shards,
             .required = true},
            {"--folder", "FOLDER", "For scripts, logs and shards (default: a new one here)",
             into(job.folder)},
            {"-o,--output,--json", "FILE",
             "The merged results (default: results.json in that folder)", into(job.merged)}},
           {backend_option(options, "Unless it is ptx or cpu, a task that gets no GPU fails")},
           forwarded(timing_options(options), job.run_arguments),
           forwarded(build_options(options), job.run_arguments)},
          "cuvette submit copy -a 'n=[1Mi:1000Mi:1Mi]' --shards 8 -o sweep.json -- --gres=gpu:1 -p "
          "gpu\n"
          "The words after -- go to sbatch.",
          [request] { return submit_sweep(*request); },
          into(job.sbatch_arguments)};
}

}  // namespace cuvette::detail::cli
