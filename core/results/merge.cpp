#include "results/merge.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/text.hpp"

namespace cuvette::detail::results {
namespace {

std::string sweep_of(const run_context& context) {
  return context.shard ? fmt::format("{}/{}", context.shard->sweep, context.shard->count) : "";
}

void note_missing_shards(const std::vector<named_results>& parts, merged_results& merged) {
  std::set<std::string> sweeps;
  for (const named_results& part : parts) {
    const run_context& context = part.content.context;
    if (!context.shard || !sweeps.insert(sweep_of(context)).second) continue;
    std::set<std::int64_t> present;
    for (const named_results& other : parts) {
      const run_context& theirs = other.content.context;
      if (theirs.shard && sweep_of(theirs) == sweep_of(context))
        present.insert(theirs.shard->index);
    }
    constexpr std::size_t most_listed = 50;
    std::vector<std::string> missing;
    for (std::int64_t i = 1; i <= context.shard->count && missing.size() <= most_listed; ++i) {
      if (!present.contains(i))
        missing.push_back(missing.size() < most_listed ? std::to_string(i) : "…");
    }
    if (!missing.empty()) {
      merged.gaps.push_back(fmt::format("missing shard{}{} of {}", missing.size() > 1 ? "s " : " ",
                                        base::join(missing, ", "), context.shard->count));
    }
  }
}

}  // namespace

std::string first_difference(const run_context& a, const run_context& b) {
  struct aspect {
    const char* name;
    std::string first;
    std::string second;
  };
  for (const aspect& each : {aspect{"backend", a.backend_name(), b.backend_name()},
                             {"device", a.device.name, b.device.name},
                             {"command", a.command, b.command},
                             {"build", a.build, b.build},
                             {"cache mode", a.cache, b.cache},
                             {"way of timing", a.timing, b.timing},
                             {"seed", std::to_string(a.seed), std::to_string(b.seed)}}) {
    if (each.first == each.second) continue;
    return fmt::format("the {} differs ('{}' and '{}')", each.name, each.first, each.second);
  }
  return "";
}

merged_results merge(std::vector<named_results> parts, bool force) {
  std::ranges::stable_sort(parts, {}, [](const named_results& part) {
    return part.content.context.shard.value_or(shard_record{}).index;
  });
  const named_results& first = parts.at(0);
  merged_results merged;
  merged.content.context = first.content.context;
  merged.content.context.shard.reset();
  note_missing_shards(parts, merged);

  std::unordered_set<case_id, case_id::hash> seen;
  for (named_results& part : parts) {
    const run_context& ours = first.content.context;
    const run_context& theirs = part.content.context;
    std::string difference = first_difference(ours, theirs);
    if (difference.empty() && ours.shard && theirs.shard && sweep_of(ours) != sweep_of(theirs)) {
      difference = "they are shards of different sweeps";
    }
    if (!difference.empty()) {
      const std::string pair = fmt::format("'{}' and '{}': {}", first.name, part.name, difference);
      const bool mixable = ours.backend_name() == theirs.backend_name();
      if (!force || !mixable) {
        throw usage_error(
            fmt::format("cannot merge {}{}", pair, mixable ? "; --force mixes them" : ""));
      }
      merged.notes.push_back("mixed " + pair);
    }
    if (!part.content.complete) merged.gaps.push_back(fmt::format("'{}' is unfinished", part.name));

    std::size_t repeats = 0;
    for (case_record& record : part.content.cases) {
      if (!difference.empty())
        record.warnings.push_back({"merged from a run in which " + difference});
      if (seen.insert(record.id).second) {
        merged.content.cases.push_back(std::move(record));
      } else {
        ++repeats;
      }
    }
    if (repeats > 0) {
      merged.notes.push_back(fmt::format("left out {} of '{}' that an earlier file has too",
                                         base::counted(repeats, "case"), part.name));
    }
  }
  // Shards take turns at the problems; this brings back the order of a run in one piece.
  std::map<std::string, std::size_t> ranks;
  for (const case_record& record : merged.content.cases)
    ranks.try_emplace(record.id.experiment, ranks.size());
  std::ranges::stable_sort(merged.content.cases, {}, [&](const case_record& record) {
    return std::pair(ranks.at(record.id.experiment),
                     as_number(find_axis(record.id.params, size_axis)).value_or(0));
  });
  merged.content.complete = merged.gaps.empty();
  return merged;
}

}  // namespace cuvette::detail::results
