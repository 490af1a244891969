#include "engine/measure/measure.hpp"

#include <cuvette/device.hpp>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "engine/measure/sampler.hpp"
#include "engine/measure/sustained.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::engine {
namespace {

using case_work = std::vector<backend::timed_work>;

/// For all of the job's cases. It launches nothing, so a host variant may be doing anything.
case_work work_of(const launcher& run) {
  case_work work(run.cases.size());
  for (std::size_t index = 0; index < work.size(); ++index) {
    const bool on_host = run.live.variant(run.cases[index].variant).on_host;
    work[index] = {.before = [&run, index] { run.prepare(index); },
                   .launch = [&run, index] { run.launch(index); },
                   .shape = on_host ? backend::work_shape::several : backend::work_shape::kernel};
  }
  return work;
}

case_work surveyed_work(const launcher& run, const cases::job_options& options,
                        const index_list& indices) {
  case_work work = work_of(run);
  for (const std::size_t index : indices) {
    if (work[index].shape == backend::work_shape::kernel) continue;
    run.cases.begin(cases::job_step::timing, {index});
    work[index].shape = backend::device_timer().survey(work[index], {options.cold_cache, run.on});
  }
  return work;
}

sampler make_sampler(const launcher& run, const cases::job_options& options, case_work work) {
  // docs/measurements.md has the runs that these shares come from.
  const double scatter = device().emulated ? 0.05 : options.sustained ? 0.02 : 0.005;
  const sampling_rules rules{.conditions = {options.cold_cache, run.on},
                             .precision = options.precision,
                             .budget_seconds = options.budget_seconds,
                             .seed = options.seed,
                             .emulated = device().emulated,
                             .scatter = scatter};
  return {std::move(work), backend::device_timer(), rules,
          [&run](const index_list& active) { run.cases.begin(cases::job_step::timing, active); }};
}

/// In launches of their own, since tracing slows the host's calls and a flush holds them up.
std::optional<double> host_time_ns(const launcher& run, std::size_t index) {
  if (device().emulated || !run.live.variant(run.cases[index].variant).on_host) return std::nullopt;
  constexpr std::size_t most_calls = 9;
  constexpr double most_seconds = 0.005;
  run.cases.begin(cases::job_step::timing, {index});
  std::vector<double> calls;
  const base::stopwatch whole;
  do {
    run.prepare(index);
    synchronize();
    const base::stopwatch call;
    run.launch(index);
    calls.push_back(call.seconds() * 1e9);
    synchronize();
  } while (calls.size() < most_calls && whole.seconds() < most_seconds);
  return results::median(calls);
}

void add_doubts(results::case_record& record, const results::interval& time,
                const results::interval& sampled, const results::measurement& method) {
  if (device().emulated || method.was_dropped()) return;
  std::vector<results::warning>& found = record.warnings;
  if (method.host_ns > time.high) {
    found.push_back(
        {"the host's call takes longer than the device's work, so it sets the pace of a loop; make "
         "fewer calls or use a graph, and avoid allocating or waiting"});
  }
  if (method.below_floor) return;
  const double spread = results::half_width(sampled);
  if (method.samples < results::samples_for_a_verdict) {
    found.push_back({"under 6 samples give a range, not a 95 % interval; raise repetitions()"});
  } else if (spread > 0.02 * time.median && spread > 100) {
    found.push_back(
        {"noisy: the time is uncertain by over 2 %; raise --budget, or use an idle GPU"});
  }
  static const double peak = backend::identify().device.peak_bandwidth;
  if (record.bandwidth() > peak) {
    found.push_back(
        {"above the DRAM peak: its last writes are still in L2 when it ends, or its data stays in "
         "cache or is not all moved; raise n, or declare bytes_moved()",
         results::warning_kind::above_peak});
  }
}

/// What is known of a case besides its samples.
struct circumstances {
  std::optional<double> host_ns{};
  std::optional<double> watts{};
  std::vector<std::string> disturbances{};
};

void record_time(const launcher& run, const sampler& samples, std::size_t index,
                 const circumstances& around = {}) {
  running_case& each = run.cases[index];
  results::case_record& record = each.record;
  const results::interval& time = record.time_ns.emplace(samples.time(index));
  results::measurement& method = record.measured.emplace(samples.method(index));
  method.host_ns = around.host_ns;
  if (around.watts) method.joules = *around.watts * time.median * 1e-9;
  // A finalist of `tune` may be measured twice, and only the last time's doubts hold.
  record.warnings.resize(each.warnings_before_timing);
  add_doubts(record, time, samples.sampled_time(index), method);
  for (const std::string& text : around.disturbances) record.warnings.push_back({text});
  if (record.launch) record.launch->occupancy = backend::occupancy(each.kernel, each.shape);
}

}  // namespace

void measure(const launcher& run, const cases::job_options& options, const index_list& indices) {
  if (indices.empty()) return;
  const bool sustained = options.sustained && !device().emulated;
  if (sustained && indices.size() > 1) {  // each settles at a clock of its own
    for (const std::size_t index : indices) measure(run, options, {index});
    return;
  }
  std::vector<std::optional<std::size_t>> baselines(run.cases.size());
  std::vector<circumstances> around(run.cases.size());
  for (const std::size_t index : indices) {
    baselines[index] = run.cases.baseline_of(index, indices);
    around[index].host_ns = host_time_ns(run, index);
  }
  case_work work = surveyed_work(run, options, indices);
  std::optional<std::size_t> count = run.fixed_repetitions();
  if (sustained) {
    const std::size_t index = indices.front();
    const settled_load load = settle(work[index], backend::device_timer(),
                                     [&] { run.cases.begin(cases::job_step::timing, indices); });
    work[index] = load.work;
    around[index].watts = load.watts;
    if (!load.settled) around[index].disturbances = {"the clock did not settle under this load"};
    count = count.value_or(load.samples);
  }

  sampler samples = make_sampler(run, options, std::move(work));
  samples.warm_up(indices);
  if (count) {
    samples.sample_exactly(indices, *count);
  } else {
    samples.sample_until_known(indices, baselines);
  }
  const std::vector<std::string> disturbances = backend::device_timer().disturbances(sustained);

  const std::string damage = run.data.inspect_inputs_and_guards();
  if (!damage.empty() && indices.size() == 1) {
    run.cases.fail(indices.front(), {status::wrong, damage + ", during timing"});
    return;
  }
  if (!damage.empty()) {  // they share the buffers, so only timing each alone shows who did it
    for (const std::size_t index : indices) measure(run, options, {index});
    return;
  }
  for (const std::size_t index : indices) {
    std::ranges::copy(disturbances, std::back_inserter(around[index].disturbances));
    record_time(run, samples, index, around[index]);
    if (const auto baseline = baselines[index]; baseline && !device().emulated) {
      run.cases[index].record.over_baseline = samples.speedup_over(*baseline, index);
    }
  }
}

void measure_exactly(const launcher& run, const cases::job_options& options, std::size_t index,
                     std::size_t count) {
  sampler samples = make_sampler(run, options, work_of(run));
  samples.sample_exactly({index}, count);
  circumstances around;
  if (options.sustained) around.disturbances = {"--sustained needs an experiment with arguments"};
  record_time(run, samples, index, around);
}

index_list find_finalists(const launcher& run, const cases::job_options& options) {
  index_list candidates = run.cases.open();
  sampler samples = make_sampler(run, options, surveyed_work(run, options, candidates));
  index_list finalists = samples.race(candidates);
  // Measuring them all finds the case that did the damage.
  if (!run.data.inspect_inputs_and_guards().empty()) return candidates;
  for (const std::size_t index : candidates) {
    if (std::ranges::find(finalists, index) == finalists.end()) record_time(run, samples, index);
  }
  return finalists;
}

}  // namespace cuvette::detail::engine
