#include "sweep/resume.hpp"

#include <cuvette/error.hpp>

#include <filesystem>
#include <unordered_set>

#include "base/text.hpp"
#include "results/file.hpp"
#include "results/merge.hpp"

namespace cuvette::detail {

void resume(const std::string& path, results& current, plan& remaining) {
  if (path.empty() || is_stream(path)) throw usage_error("--resume needs --json with a file");
  if (!std::filesystem::exists(path)) return;
  results earlier = recover_results(path);
  const auto shard_of = [](const run_context& context) {
    const shard_record shard = context.shard.value_or(shard_record{});
    return fmt::format("{}/{}{}", shard.index, shard.count, shard.sweep);
  };
  std::string difference = first_difference(earlier.context, current.context);
  if (difference.empty() && shard_of(earlier.context) != shard_of(current.context)) {
    difference = "it is another shard, or of another sweep";
  }
  if (!difference.empty()) {
    throw usage_error(fmt::format("cannot resume '{}': {}", path, difference));
  }
  std::unordered_set<case_id, case_id::hash> finished;
  for (const case_record& record : earlier.cases) finished.insert(record.id);
  remaining.keep_cases([&](const case_id& id) { return !finished.contains(id); });
  current.cases = std::move(earlier.cases);
  current.context.started = earlier.context.started;
}

}  // namespace cuvette::detail
