#pragma once

#include <string>
#include <vector>

namespace cuvette::detail::sweep {

struct submission {
  std::vector<std::string> run_arguments;  ///< of `cuvette run`, without --shard and --json
  std::vector<std::string> sbatch_arguments;
  std::size_t shards = 1;
  std::string folder;  ///< for the scripts, logs and shards; it must not hold another sweep
  std::string merged;
};

struct submitted_jobs {
  std::string array;
  std::string merge;
};

/// Queues a job array with a task for each shard, and a job that merges them once all have ended.
/// Throws `usage_error` if sbatch is missing or refuses.
submitted_jobs submit(const submission& sweep);

/// Whether these arguments ask for a GPU.
bool requests_gpu(const std::vector<std::string>& sbatch_arguments);

}  // namespace cuvette::detail::sweep
