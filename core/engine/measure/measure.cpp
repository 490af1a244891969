#include "engine/measure/measure.hpp"

#include <cuvette/device.hpp>

#include <algorithm>

#include "engine/measure/sampler.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::engine {
namespace {

sampler make_sampler(const launcher& run, const cases::job_options& options) {
  std::vector<backend::timed_work> work(run.cases.size());
  for (std::size_t index = 0; index < work.size(); ++index) {
    work[index] = {.before = [&run, index] { run.prepare(index); },
                   .launch = [&run, index] { run.launch(index); },
                   .single_kernel = !run.live.variant(run.cases[index].variant).on_host};
  }
  const sampling_rules rules{.conditions = {options.cold_cache, run.on},
                             .precision = options.precision,
                             .budget_seconds = options.budget_seconds,
                             .seed = options.seed,
                             .emulated = device().emulated};
  return {std::move(work), backend::device_timer(), rules,
          [&run](const index_list& active) { run.cases.begin(cases::job_step::timing, active); }};
}

std::vector<results::warning> doubts(const results::interval& time,
                                     const results::measurement& method, double bandwidth) {
  std::vector<results::warning> found;
  if (device().emulated || method.below_floor || method.was_dropped()) return found;
  const double spread = (time.high - time.low) / 2;
  if (!results::enough_samples(method.samples, 0.95)) {
    found.push_back({"under 6 samples give a range, not a 95 % interval; raise repetitions()"});
  } else if (spread > 0.02 * time.median && spread > 100) {
    found.push_back(
        {"noisy: the median is uncertain by over 2 %; raise --budget, or use an idle GPU"});
  }
  static const double peak = backend::identify().device.peak_bandwidth;
  if (bandwidth > peak) {
    found.push_back(
        {"above the DRAM peak, so the data stays in cache or is not all moved; raise n, or declare "
         "bytes_moved()",
         results::warning_kind::above_peak});
  }
  return found;
}

void record_time(const launcher& run, const sampler& samples, std::size_t index) {
  running_case& each = run.cases[index];
  results::case_record& record = each.record;
  const results::interval& time = record.time_ns.emplace(samples.time(index));
  const results::measurement& method = record.measured.emplace(samples.method(index));
  record.warnings = doubts(time, method, record.bandwidth());
  if (record.launch) {
    record.launch->occupancy =
        backend::occupancy(run.live.variant(each.variant).kernel, each.shape);
  }
}

}  // namespace

void measure(const launcher& run, const cases::job_options& options, const index_list& indices) {
  if (indices.empty()) return;
  std::vector<std::optional<std::size_t>> baselines(run.cases.size());
  for (const std::size_t index : indices) baselines[index] = run.cases.baseline_of(index, indices);

  sampler samples = make_sampler(run, options);
  samples.warm_up(indices);
  if (const auto count = run.fixed_repetitions()) {
    samples.sample_exactly(indices, *count);
  } else {
    samples.sample_until_known(indices, baselines);
  }
  const std::vector<std::string> disturbances = backend::device_timer().disturbances();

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
    record_time(run, samples, index);
    results::case_record& record = run.cases[index].record;
    for (const std::string& text : disturbances) record.warnings.push_back({text});
    if (const auto baseline = baselines[index]; baseline && !device().emulated) {
      record.over_baseline = samples.speedup_over(*baseline, index);
    }
  }
}

void measure_exactly(const launcher& run, const cases::job_options& options, std::size_t index,
                     std::size_t count) {
  sampler samples = make_sampler(run, options);
  samples.sample_exactly({index}, count);
  record_time(run, samples, index);
}

index_list find_finalists(const launcher& run, const cases::job_options& options) {
  index_list candidates = run.cases.open();
  sampler samples = make_sampler(run, options);
  index_list finalists = samples.race(candidates);
  // Measuring them all finds the case that did the damage.
  if (!run.data.inspect_inputs_and_guards().empty()) return candidates;
  for (const std::size_t index : candidates) {
    if (std::ranges::find(finalists, index) == finalists.end()) record_time(run, samples, index);
  }
  return finalists;
}

}  // namespace cuvette::detail::engine
