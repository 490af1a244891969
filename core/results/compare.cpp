#include "results/compare.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::results {
namespace {

using case_index = std::unordered_map<case_id, const case_record*, case_id::hash>;

void require_comparable(const run_context& a, const run_context& b,
                        const compare_options& options) {
  if (a.backend_name() != b.backend_name()) {
    throw usage_error(fmt::format(
        "cannot compare a '{}' run with a '{}' run: only a GPU's own times tell a GPU's speed",
        a.backend_name(), b.backend_name()));
  }
  if (a.device.name != b.device.name && !options.across_devices) {
    throw usage_error(fmt::format(
        "the runs are from different GPU models, {} and {}; --across-devices compares them anyway",
        a.device.name, b.device.name));
  }
  if (a.cache != b.cache && !a.cache.empty() && !b.cache.empty()) {
    throw usage_error(fmt::format("cannot compare a {} cache with a {} one", a.cache, b.cache));
  }
}

case_index index_cases(const run& all, const char* which) {
  case_index index(all.cases.size());
  for (const case_record& record : all.cases) {
    if (!index.emplace(record.id, &record).second) {
      throw usage_error(fmt::format("the {} file has {} twice", which, record.id.title()));
    }
  }
  return index;
}

case_change classify(const case_record& before, const case_record& after, double threshold) {
  case_change result{&before, &after, change::untimed, std::nullopt};
  if (failed(after.state) && !failed(before.state)) result.kind = change::newly_failing;
  if (failed(before.state) && after.state == status::ok) result.kind = change::fixed;
  if (!before.time_ns || !after.time_ns) return result;

  const interval& old_time = *before.time_ns;
  const interval& new_time = *after.time_ns;
  result.kind = change::same;
  if (before.rankable() && after.rankable()) {
    const speedup loss = unpaired_speedup(new_time, old_time, threshold);
    result.ratio = loss.ratio;
    if (loss.outcome == verdict::faster) result.kind = change::slower;
    if (loss.outcome == verdict::slower) result.kind = change::faster;
    return result;
  }
  // One is too short to tell from an empty kernel, so there is no ratio, and only a gap counts.
  constexpr double clear_gap_ns = 300;
  if (new_time.low > old_time.high + clear_gap_ns) result.kind = change::slower;
  if (old_time.low > new_time.high + clear_gap_ns) result.kind = change::faster;
  return result;
}

}  // namespace

std::size_t run_comparison::count(change kind) const {
  return std::ranges::count(common, kind, &case_change::kind);
}

bool run_comparison::regressed() const {
  return count(change::slower) + count(change::newly_failing) > 0 ||
         std::ranges::any_of(added, [](const case_record* each) { return failed(each->state); });
}

run_comparison compare(const run& before, const run& after, const compare_options& options) {
  require_comparable(before.context, after.context, options);
  const case_index old_cases = index_cases(before, "old");
  const case_index new_cases = index_cases(after, "new");
  run_comparison result;
  for (const case_record& record : after.cases) {
    const auto found = old_cases.find(record.id);
    if (found == old_cases.end()) {
      result.added.push_back(&record);
    } else {
      result.common.push_back(classify(*found->second, record, options.threshold));
    }
  }
  for (const case_record& record : before.cases) {
    if (!new_cases.contains(record.id)) result.removed.push_back(&record);
  }
  return result;
}

}  // namespace cuvette::detail::results
