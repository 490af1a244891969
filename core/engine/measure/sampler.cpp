#include "engine/measure/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/trimmed_mean.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::engine {
namespace {

// Enough for a verdict at 99 % that a few outliers cannot block.
constexpr std::size_t usual_least_samples = 20;
// A case that has taken `long_seconds` stops here.
constexpr std::size_t least_samples = 8;
constexpr double long_seconds = 1;

// The timers tick in steps of 32 ns, so a tighter interval is not to be had.
constexpr double resolution_ns = 32;

constexpr std::size_t floor_slot = SIZE_MAX;

}  // namespace

sampler::sampler(std::vector<backend::timed_work> work, backend::timer& timer,
                 const sampling_rules& rules, std::function<void(const index_list&)> announce)
    : work_(std::move(work)),
      timer_(timer),
      rules_(rules),
      announce_(std::move(announce)),
      series_(work_.size()),
      shuffler_(rules.seed) {}

void sampler::sample(const index_list& active, std::size_t rounds) {
  std::vector<std::pair<std::size_t, backend::work_shape>> round;
  std::set<backend::work_shape> shapes;
  for (const std::size_t index : active) {
    const backend::work_shape shape = work_[index].shape;
    round.emplace_back(index, shape);
    if (shapes.insert(shape).second) round.emplace_back(floor_slot, shape);
  }
  index_list owners;
  std::vector<backend::timed_work> batch;
  for (std::size_t i = 0; i < rounds; ++i) {
    std::ranges::shuffle(round, shuffler_);
    for (const auto& [index, shape] : round) {
      owners.push_back(index);
      batch.push_back(index != floor_slot ? work_[index] : backend::timed_work{{}, {}, shape});
    }
  }

  announce_(active);
  const auto [timings, seconds] = timer_.time(batch, rules_.conditions);
  if (const std::optional<double> clock = timer_.clock_ghz()) {
    for (const std::size_t index : active) series_[index].clocks_ghz.push_back(*clock);
  }

  // Each piece is charged its own time, and an equal share of flushes, floors and waiting.
  double inside = 0;
  for (const backend::timing& each : timings) inside += each.nanoseconds * 1e-9;
  const double overhead =
      std::max(seconds - inside, 0.0) / static_cast<double>(active.size() * rounds);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::string timer = timings[i].method;
    if (owners[i] == floor_slot) {
      floors_[{timer, batch[i].shape}].push_back(timings[i].nanoseconds);
      continue;
    }
    series& each = series_[owners[i]];
    // When a timer fails, another takes over, with a floor of its own.
    if (std::exchange(each.timer, timer) != timer) each.gross.clear();
    each.gross.push_back(timings[i].nanoseconds);
    each.scatter_ns = timings[i].scatter_ns;
    each.seconds_per_sample = timings[i].nanoseconds * 1e-9 + overhead;
    each.seconds += each.seconds_per_sample;
  }
}

void sampler::forget(std::size_t index) {
  series_[index].gross.clear();
  series_[index].clocks_ghz.clear();
  series_[index].seconds = 0;
  series_[index].stopped_by.clear();
}

void sampler::warm_up(const index_list& active) {
  sample(active, 1);
  for (const std::size_t index : active) forget(index);
}

std::size_t sampler::rounds_that_fit(const index_list& active, double seconds) const {
  double round = 0;
  for (const std::size_t index : active) round += series_[index].seconds_per_sample;
  constexpr double most = 256;
  return round > 0 ? static_cast<std::size_t>(std::clamp(seconds / round, 1.0, most)) : 1;
}

void sampler::sample_exactly(const index_list& active, std::size_t count) {
  while (series_[active.front()].gross.size() < count) {
    const std::size_t missing = count - series_[active.front()].gross.size();
    sample(active, std::min(missing, rounds_that_fit(active, long_seconds / 4)));
  }
  for (const std::size_t index : active) series_[index].stopped_by = "repetitions";
}

const char* sampler::reason_to_stop(std::size_t index) const {
  const series& each = series_[index];
  // An emulator's time is not worth waiting for.
  if (rules_.emulated && each.seconds > long_seconds) return "budget";
  if (each.gross.size() < (each.seconds > long_seconds ? least_samples : usual_least_samples)) {
    return nullptr;
  }
  const results::interval net = sampled_time(index);
  if (results::half_width(net) <= std::max(rules_.precision * net.median, resolution_ns)) {
    return "precision";
  }
  return each.seconds >= rules_.budget_seconds ? "budget" : nullptr;
}

void sampler::sample_until_known(index_list active,
                                 const std::vector<std::optional<std::size_t>>& baselines) {
  while (!active.empty()) {
    const std::size_t have = series_[active.front()].gross.size();
    double time_left = 0;
    for (const std::size_t index : active) {
      time_left += std::max(rules_.budget_seconds - series_[index].seconds, 0.0);
    }
    // Batches grow, since each look at the samples is another chance to stop on a lucky streak.
    sample(active, have < usual_least_samples ? std::min(usual_least_samples - have,
                                                         rounds_that_fit(active, long_seconds / 4))
                                              : std::min(have, rounds_that_fit(active, time_left)));

    std::vector<bool> needed(work_.size());
    for (const std::size_t index : active) {
      const char* reason = reason_to_stop(index);
      series_[index].stopped_by = reason != nullptr ? reason : "";
      if (reason != nullptr) continue;
      needed[index] = true;
      if (const auto baseline = baselines[index]) needed[*baseline] = true;
    }
    std::erase_if(active, [&](std::size_t index) { return !needed[index]; });
  }
}

sampler::index_list sampler::race(index_list active) {
  constexpr std::size_t finalists = 3;
  struct heat {
    std::size_t rounds;
    double lead;  // a piece stays if its best sample is within this share of the leader's median
  };
  for (const heat each : {heat{1, 0.1}, heat{2, 0.02}, heat{4, 0.005}, heat{8, 0.002}}) {
    if (active.size() <= finalists) break;
    sample(active, each.rounds);
    std::vector<double> medians(work_.size());
    for (const std::size_t index : active) medians[index] = sampled_time(index).median;
    std::ranges::stable_sort(active, {}, [&](std::size_t index) { return medians[index]; });
    const double cutoff = medians[active.front()] * (1 + each.lead) + 4 * resolution_ns;
    const index_list leaders(active.begin(), active.begin() + finalists);
    for (const std::size_t index : active)
      series_[index].stopped_by = results::measurement::dropped;
    std::erase_if(active, [&](std::size_t index) {
      return sampled_time(index).low > cutoff && std::ranges::find(leaders, index) == leaders.end();
    });
  }
  active.resize(std::min(active.size(), finalists));
  return active;
}

const std::vector<double>& sampler::floor_samples(std::size_t index) const {
  return floors_.at({series_[index].timer, work_[index].shape});
}

results::interval sampler::sampled_time(std::size_t index, double further_ns) const {
  return results::subtract(results::typical_value(series_[index].gross),
                           results::typical_value(floor_samples(index)), further_ns);
}

results::interval sampler::time(std::size_t index) const {
  return sampled_time(
      index, std::hypot(series_[index].scatter_ns, rules_.scatter * sampled_time(index).median));
}

results::measurement sampler::method(std::size_t index) const {
  const series& each = series_[index];
  const results::interval net = sampled_time(index);
  return {.timer = each.timer,
          .floor_ns = base::trimmed_mean(floor_samples(index)),
          .samples = static_cast<std::int64_t>(each.gross.size()),
          .stopped_by = each.stopped_by,
          .seconds = each.seconds,
          .below_floor = !rules_.emulated && (net.low <= 0 || net.median < 3 * resolution_ns),
          .clock_ghz = each.clocks_ghz.empty()
                           ? std::nullopt
                           : std::optional(base::trimmed_mean(each.clocks_ghz))};
}

std::optional<results::speedup> sampler::speedup_over(std::size_t baseline,
                                                      std::size_t index) const {
  const results::measurement theirs = method(baseline);
  const results::measurement ours = method(index);
  if (theirs.below_floor || ours.below_floor) return std::nullopt;
  const auto net_samples = [&](std::size_t which, double floor) {
    std::vector<double> samples = series_[which].gross;
    for (double& sample : samples) sample -= floor;
    return samples;
  };
  // Both have the same buffers in the same process, so `rules_.scatter` cancels.
  const double bias_ns =
      results::timer_bias_ns(theirs.timer, ours.timer) +
      std::max({series_[baseline].scatter_ns, series_[index].scatter_ns, resolution_ns});
  return results::paired_speedup(net_samples(baseline, theirs.floor_ns),
                                 net_samples(index, ours.floor_ns), bias_ns / time(index).median);
}

}  // namespace cuvette::detail::engine
