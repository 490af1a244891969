#include "results/merge.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "results/case_index.hpp"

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

/// Of two records of one case, the one with the higher rank is kept.
int rank(status state) {
  constexpr std::array order{status::skipped,      status::unchecked, status::ok,   status::timeout,
                             status::launch_error, status::crashed,   status::wrong};
  return static_cast<int>(std::ranges::find(order, state) - order.begin());
}

/// Those that `kept` lacks. Measured ones replace emulated ones.
void take_counters(case_record& kept, case_record& repeat) {
  kept.counters.merge(repeat.counters);
  if (!kept.emulated_counters) kept.emulated_counters = std::move(repeat.emulated_counters);
  if (!kept.counters.empty()) kept.emulated_counters.reset();
}

/// Gathers cases, each once. Where verdicts differ, a failure is never hidden.
class case_set {
 public:
  case_set(const std::vector<named_results>& parts, merged_results& merged) : merged_(merged) {
    std::size_t total = 0;
    for (const named_results& part : parts) total += part.content.cases.size();
    merged.content.cases.reserve(total);  // the index points into it
  }

  /// Returns false if it has that case already, with the same verdict.
  bool add(case_record record, const std::string& file) {
    std::vector<case_record>& cases = merged_.content.cases;
    const case_record* earlier = index_.find(record.id);
    if (earlier == nullptr) {
      index_.add(cases.emplace_back(std::move(record)));
      files_.push_back(&file);
      return true;
    }
    const std::size_t number = earlier - cases.data();
    case_record& kept = cases[number];
    if (kept.state == record.state) {
      take_counters(kept, record);
      return false;
    }
    const std::string conflict =
        fmt::format("conflict: {} in '{}', but {} in '{}'", cuvette::to_string(kept.state),
                    *files_[number], cuvette::to_string(record.state), file);
    if (rank(record.state) > rank(kept.state)) {
      kept = std::move(record);
      files_[number] = &file;
    }
    kept.warnings.push_back({conflict});
    return true;
  }

 private:
  merged_results& merged_;
  case_index index_;
  std::vector<const std::string*> files_;  // where each case came from
};

/// Shards take turns at the problems; this brings back the order of a run in one piece.
void restore_order(std::vector<case_record>& cases) {
  // Shards of release 0.1.0 have no places, so their experiments are put in order of size.
  const bool placed =
      std::ranges::all_of(cases, [](const case_record& each) { return each.place.has_value(); });
  std::map<std::string, std::size_t> experiments;
  std::vector<std::tuple<std::size_t, double, std::size_t>> order;
  for (const case_record& each : cases) {
    const std::size_t experiment =
        experiments.try_emplace(each.id.experiment, experiments.size()).first->second;
    order.emplace_back(placed ? each.place.value_or(0) : experiment,
                       as_number(find_axis(each.id.params, size_axis)).value_or(0), order.size());
  }
  std::ranges::sort(order);
  std::vector<case_record> sorted;
  sorted.reserve(cases.size());
  for (const auto& entry : order) sorted.push_back(std::move(cases[std::get<2>(entry)]));
  cases = std::move(sorted);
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
  for (const experiment_record& ours : a.experiments) {
    const experiment_record* theirs = b.find_experiment(ours.name);
    if (theirs == nullptr || theirs->baseline == ours.baseline) continue;
    return fmt::format("the baseline of '{}' differs ('{}' and '{}')", ours.name, ours.baseline,
                       theirs->baseline);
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

  case_set gathered(parts, merged);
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
    for (const experiment_record& each : theirs.experiments) {
      if (merged.content.context.find_experiment(each.name) == nullptr)
        merged.content.context.experiments.push_back(each);
    }
    if (!part.content.complete) merged.gaps.push_back(fmt::format("'{}' is unfinished", part.name));

    std::size_t repeats = 0;
    for (case_record& record : part.content.cases) {
      if (!difference.empty())
        record.warnings.push_back({"merged from a run in which " + difference});
      if (!gathered.add(std::move(record), part.name)) ++repeats;
    }
    part.content.cases = std::vector<case_record>();
    if (repeats > 0) {
      merged.notes.push_back(fmt::format("left out {} of '{}' that an earlier file has too",
                                         base::counted(repeats, "case"), part.name));
    }
  }
  const bool sharded = std::ranges::all_of(
      parts, [](const named_results& part) { return part.content.context.shard.has_value(); });
  if (sharded) restore_order(merged.content.cases);
  for (case_record& record : merged.content.cases) record.place.reset();
  merged.content.complete = merged.gaps.empty();
  return merged;
}

}  // namespace cuvette::detail::results
