#include "results/compare.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "results/case_index.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::results {
namespace {

constexpr double chance_of_a_false_alarm = 0.01;

case_index index_distinct(const run& all, const char* which) {
  case_index index;
  for (const case_record& record : all.cases) {
    if (!index.add(record)) {
      throw usage_error(fmt::format("the {} file has {} twice", which, record.id.title()));
    }
  }
  return index;
}

bool is_rough(const case_record& record) {
  return record.measured && (record.measured->was_dropped() || record.measured->samples == 1 ||
                             record.measured->samples == 2);
}

/// Those that are `same` remain to be judged.
change classify(const case_record& before, const case_record& after) {
  if (failed(after.state) && !failed(before.state)) return change::newly_failing;
  if (failed(before.state) && after.state == status::ok) return change::fixed;
  if (!before.time_ns || !after.time_ns) return change::untimed;
  return is_rough(before) || is_rough(after) ? change::rough : change::same;
}

double standard_error(const case_record& record) {
  const bool is_range = record.measured && record.measured->samples > 0 &&
                        record.measured->samples < samples_for_a_verdict;
  return half_width(record.time_ns.value_or(interval{})) / (is_range ? 1 : 1.96);
}

bool timers_differ(const case_change& pair) {
  return pair.before->measured && pair.after->measured &&
         pair.before->measured->timer != pair.after->measured->timer;
}

/// What the two ways of timing may disagree by, on the same work.
double bias_ns(const case_change& pair, bool by_first_release) {
  if (!pair.before->measured || !pair.after->measured) return 0;
  const std::string& old_timer = pair.before->measured->timer;
  const std::string& new_timer = pair.after->measured->timer;
  if (!by_first_release) return timer_bias_ns(old_timer, new_timer);
  // Its intervals leave out that the floor hops from one process to the next.
  return old_timer == "cupti" && new_timer.starts_with("cupti") ? 300 : 2200;
}

void judge(case_change& pair, double deviations, double bias, double threshold) {
  const double old_ns = pair.before->time_ns.value_or(interval{}).median;
  const double new_ns = pair.after->time_ns.value_or(interval{}).median;
  double margin =
      deviations * std::hypot(standard_error(*pair.before), standard_error(*pair.after)) + bias;
  if (pair.before->rankable() && pair.after->rankable()) {
    pair.ratio = {new_ns / old_ns, std::max(new_ns - margin, 0.0) / old_ns,
                  (new_ns + margin) / old_ns};
  } else {  // one is too short to tell from an empty kernel, so only a clear gap counts
    margin += 300;
  }
  if (new_ns - old_ns > std::max(margin, threshold * old_ns)) pair.kind = change::slower;
  if (old_ns - new_ns > std::max(margin, threshold * new_ns)) pair.kind = change::faster;
}

bool timed_by_first_release(const run_context& context) {
  return context.timing.empty() && !context.emulated() && !context.predicted();
}

std::vector<std::string> find_doubts(const run& before, const run& after,
                                     const run_comparison& found) {
  std::vector<std::string> doubts;
  const auto note = [&](std::size_t count, std::string_view what) {
    if (count > 0) doubts.push_back(fmt::format("{} {}", base::counted(count, "case"), what));
  };
  if (!before.complete || !after.complete) doubts.emplace_back("one of these runs is unfinished");
  if (found.common.empty()) {
    doubts.emplace_back("the files have no case in common");
    return doubts;
  }
  note(found.removed.size() + std::ranges::count_if(found.common,
                                                    [](const case_change& pair) {
                                                      return pair.after->state == status::skipped &&
                                                             pair.before->state != status::skipped;
                                                    }),
       "of the old run did not run in the new");
  note(found.count(change::rough), "had too few samples for a verdict");

  const auto method = [](const run_context& context) {
    return context.timing.empty() ? "as release 0.1.0 did" : context.timing;
  };
  const bool on_gpu = !before.context.emulated() && !before.context.predicted();
  if (on_gpu && before.context.timing != after.context.timing) {
    doubts.push_back(fmt::format("the runs were timed in different ways: {}, and {}",
                                 method(before.context), method(after.context)));
  }
  const auto mixed = std::ranges::find_if(found.common, timers_differ);
  if (mixed != found.common.end()) {
    note(
        std::ranges::count_if(found.common, timers_differ),
        fmt::format("timed in different ways, such as {} by '{}' and '{}'; small changes go unseen",
                    mixed->after->id.title(), mixed->before->measured.value_or(measurement{}).timer,
                    mixed->after->measured.value_or(measurement{}).timer));
  }
  return doubts;
}

}  // namespace

std::size_t run_comparison::count(change kind) const {
  return std::ranges::count(common, kind, &case_change::kind);
}

bool run_comparison::regressed() const {
  return count(change::slower) + count(change::newly_failing) > 0 ||
         std::ranges::any_of(added, [](const case_record* each) { return failed(each->state); });
}

void require_comparable(const run_context& before, const run_context& after,
                        const compare_options& options) {
  if (before.backend_name() != after.backend_name()) {
    throw usage_error(fmt::format(
        "cannot compare a '{}' run with a '{}' run: only a GPU's own times tell a GPU's speed",
        before.backend_name(), after.backend_name()));
  }
  if (before.device.name != after.device.name && !options.across_devices) {
    throw usage_error(fmt::format(
        "the runs are from different GPU models, {} and {}; --across-devices compares them anyway",
        before.device.name, after.device.name));
  }
  if (before.cache != after.cache && !before.cache.empty() && !after.cache.empty()) {
    throw usage_error(
        fmt::format("cannot compare a {} cache with a {} one", before.cache, after.cache));
  }
}

run_comparison compare(const run& before, const run& after, const compare_options& options) {
  require_comparable(before.context, after.context, options);
  const case_index old_cases = index_distinct(before, "old");
  const case_index new_cases = index_distinct(after, "new");
  run_comparison result;
  for (const case_record& record : after.cases) {
    if (const case_record* old = old_cases.find(record.id)) {
      result.common.push_back({old, &record, classify(*old, record), std::nullopt});
    } else {
      result.added.push_back(&record);
    }
  }
  for (const case_record& record : before.cases) {
    if (new_cases.find(record.id) == nullptr) result.removed.push_back(&record);
  }

  const auto tests = static_cast<double>(std::max<std::size_t>(result.count(change::same), 1));
  const double deviations = normal_quantile(chance_of_a_false_alarm / tests);  // Bonferroni's rule
  const bool by_first_release =
      timed_by_first_release(before.context) || timed_by_first_release(after.context);
  for (case_change& pair : result.common) {
    if (pair.kind != change::same) continue;
    judge(pair, deviations, bias_ns(pair, by_first_release), options.threshold);
  }
  result.warnings = find_doubts(before, after, result);
  return result;
}

}  // namespace cuvette::detail::results
