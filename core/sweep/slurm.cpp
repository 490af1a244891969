#include "sweep/slurm.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace cuvette::detail::sweep {
namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

/// Whether `word` is this option, alone or with its value attached.
bool is_option(const std::string& word, std::string_view letter, std::string_view name) {
  return word == name || word.starts_with(fmt::format("{}=", name)) ||
         (!letter.empty() && word.starts_with(letter));
}

std::string script(const words& arguments, const std::string& unquoted_end) {
  std::string text = fmt::format("#!/bin/sh\ncd {} || exit 2\nexec {}",
                                 base::shell_quoted(fs::current_path().string()),
                                 base::shell_quoted(fs::read_symlink("/proc/self/exe").string()));
  for (const std::string& word : arguments) text += ' ' + base::shell_quoted(word);
  return fmt::format("{} {}\n", text, unquoted_end);
}

struct queued_job {
  std::string id;
  std::string cluster;  // which sbatch names only if there was a choice
};

/// Of two options that contradict each other, sbatch follows the later.
queued_job sbatch(const fs::path& file, const std::string& text, words options, const words& more) {
  base::write_file(file, text);
  // Logs are named relative to the folder, since sbatch would read a % in its path as a pattern.
  options.insert(options.begin(), {"sbatch", "--parsable", "--requeue", "--open-mode=append",
                                   "--chdir=" + file.parent_path().string()});
  options.insert(options.end(), more.begin(), more.end());
  options.push_back(file);
  const base::captured answer = base::capture({.words = options});
  const std::string id = answer.output.substr(0, answer.output.find_first_not_of("0123456789"));
  if (answer.status != 0 || id.empty())
    throw usage_error(fmt::format("sbatch refused '{}'", file.string()));
  const words parts = base::split(base::trim(answer.output), ';');
  return {id, parts.size() > 1 ? parts[1] : ""};
}

}  // namespace

bool requests_gpu(const words& sbatch_arguments) {
  return std::ranges::any_of(sbatch_arguments, [](const std::string& word) {
    return word.starts_with("-G") || word.find("gpu") != std::string::npos;
  });
}

submitted_jobs submit(const submission& sweep) {
  if (!base::find_program("sbatch"))
    throw usage_error("sbatch was not found; submit from a Slurm login node");
  for (const std::string& word : sweep.sbatch_arguments) {
    if (is_option(word, "-a", "--array"))
      throw usage_error("--shards sets the array; leave out " + word);
  }
  const fs::path folder = fs::absolute(sweep.folder);
  if (fs::exists(folder / "task.sh")) {
    throw usage_error(fmt::format("'{}' holds another sweep; choose a new --folder", sweep.folder));
  }
  base::prepare_output(folder / "task.sh");
  base::prepare_output(sweep.merged);

  const std::string shard = base::shell_quoted(folder / "shard-");
  words run{"run"};
  run.insert(run.end(), sweep.run_arguments.begin(), sweep.run_arguments.end());
  queued_job array;
  try {
    array = sbatch(
        folder / "task.sh",
        script(run, fmt::format("--resume --shard \"$SLURM_ARRAY_TASK_ID/{}\" --json "
                                "{}\"$SLURM_ARRAY_TASK_ID.json\"",
                                sweep.shards, shard)),
        {"--job-name=cuvette", fmt::format("--array=1-{}", sweep.shards), "--output=shard-%a.log"},
        sweep.sbatch_arguments);
  } catch (const usage_error&) {
    fs::remove(folder / "task.sh");  // so that the folder can be tried again
    std::error_code not_empty;
    fs::remove(folder, not_empty);
    throw;
  }
  // After any end, since a failed case fails its task, and a missing shard is worth a report.
  words merging{"--job-name=cuvette-merge", "--dependency=afterany:" + array.id,
                "--output=merge.log", "--error=merge.log"};
  if (!array.cluster.empty()) merging.push_back("--clusters=" + array.cluster);
  try {
    // It asks for what a task does, a GPU too: a partition may hold back a job that asks for less.
    return {array.id,
            sbatch(folder / "merge.sh", script({"merge", "-o", sweep.merged}, shard + "*.json"),
                   sweep.sbatch_arguments, merging)
                .id};
  } catch (const usage_error& cause) {
    throw usage_error(
        fmt::format("{}; job {} is queued, so run that script with sh once it has ended",
                    cause.what(), array.id));
  }
}

}  // namespace cuvette::detail::sweep
