#include "engine/case_runner.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "device/limits.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail {
namespace {

std::array<std::int64_t, 3> sides(extent size) { return {size.x, size.y, size.z}; }

void add_warnings(case_record& record, const interval& time, const measurement& method) {
  if (device().emulated || method.below_floor || method.stopped_by == "dropped") return;
  const double spread = (time.high - time.low) / 2;
  if (!enough_samples(method.samples, 0.95)) {
    record.warnings.emplace_back(
        "under 6 samples give a range, not a 95 % interval; raise repetitions()");
  } else if (spread > 0.02 * time.median && spread > 100) {
    record.warnings.emplace_back(
        "noisy: the median is uncertain by over 2 %; raise --budget, or use an idle GPU");
  }
  static const double peak = backend::identify().device.peak_bandwidth;
  if (record.bandwidth() > peak) {
    record.warnings.emplace_back(
        "above the DRAM peak, so the data stays in cache or is not all moved; raise n, or declare "
        "bytes_moved()");
  }
}

}  // namespace

case_runner::case_runner(const problem& live, problem_data& data, case_list& cases,
                         const job_options& options, stream_view on)
    : live_(live), data_(data), cases_(cases), options_(options), on_(on), shapes_(cases.size()) {}

void case_runner::run() {
  for (const std::size_t index : cases_.open())
    attempt(index, "a launch hook", [&] { plan(index); });
  if (cases_.open().empty()) return;
  if (live_.hooks().arguments == nullptr) {
    for (const std::size_t index : cases_.open()) {
      attempt(index, "a launch", [&] { run_without_data(index); });
    }
    return;
  }
  cases_.begin(cases_.open(), "the reference");
  const std::string flaw = data_.compute_reference();
  data_.keep_scratch();
  for (const std::size_t index : cases_.open()) {
    if (flaw.empty()) {
      data_.reset_scratch();  // but not after timing, where that could mend what a launch wore out
      verify(index);
    } else {
      cases_.close(index, status::wrong, flaw);
    }
  }
  if (options_.mode == job_mode::run) measure(cases_.open());
  if (options_.mode == job_mode::tune) tune();
  if (options_.mode == job_mode::profile) {
    for (const std::size_t index : cases_.open())
      attempt(index, "a launch", [&] { profile(index); });
  }
}

void case_runner::attempt(std::size_t index, const char* step,
                          const std::function<void()>& action) {
  cases_.begin({index}, step);
  try {
    action();
  } catch (const device_error&) {
    throw;
  } catch (...) {
    const auto [state, message] = current_failure();
    synchronize();
    data_.inspect_inputs_and_guards();  // the next case must not inherit any damage
    cases_.close(index, state, message);
  }
}

void case_runner::plan(std::size_t index) {
  const std::optional<geometry> shape = live_.plan(cases_.request(index), data_.device_args());
  if (!shape) {
    cases_.close(index, status::skipped, infeasible_message);
    return;
  }
  shapes_[index] = *shape;
  case_record& record = cases_.record(index);
  record.state = data_.verifiable() ? status::ok : status::unchecked;
  record.bytes = live_.bytes_moved(data_.device_args()).value_or(data_.least_bytes_moved());
  record.flops = live_.flops(data_.device_args());
  const variant_entry& variant = live_.variant(cases_.request(index).variant);
  if (variant.on_host) return;

  const backend::kernel_resources needs = backend::inspect(variant.kernel);
  backend::require_device_accepts(*shape);
  backend::require_kernel_accepts(*shape, needs);
  record.launch = {.grid = sides(shape->grid),
                   .block = sides(shape->block),
                   .dynamic_shared_bytes = static_cast<std::int64_t>(shape->shared_bytes),
                   .static_shared_bytes = static_cast<std::int64_t>(needs.static_shared_bytes),
                   .registers = needs.registers,
                   .local_bytes = static_cast<std::int64_t>(needs.local_bytes)};
}

void case_runner::take_over(std::size_t index) {
  data_.restore();
  const auto prepare = live_.variant(cases_.request(index).variant).prepare;
  // Every time, or a launch that uses up what it made would be timed doing nothing.
  if (prepare != nullptr) prepare(live_.self(), data_.device_args());
}

void case_runner::launch(std::size_t index) {
  live_.launch(cases_.request(index), shapes_[index], data_.device_args(), on_);
}

void case_runner::verify(std::size_t index, const char* note) {
  attempt(index, "a launch", [&] {
    for (const std::uint64_t pattern : data_.poisons()) {
      data_.poison_outputs(pattern);
      take_over(index);
      synchronize();  // or work on a side stream could overtake the poison
      launch(index);
      synchronize();
      std::string problem = data_.inspect_inputs_and_guards();
      if (problem.empty()) problem = data_.inspect_results(pattern);
      if (!problem.empty()) {
        cases_.close(index, status::wrong, problem + note);
        return;
      }
    }
  });
}

void case_runner::run_without_data(std::size_t index) {
  const std::size_t count = fixed_repetitions().value_or(1);
  if (options_.mode == job_mode::profile) {
    profile(index);
  } else if (options_.mode == job_mode::check) {
    take_over(index);
    for (std::size_t i = 0; i < count; ++i) launch(index);
    synchronize();
  } else {
    sampler samples = make_sampler();
    samples.sample_exactly({index}, count);
    record_time(samples, index);
  }
  const std::string problem = data_.inspect_results(poison);
  if (!problem.empty()) cases_.close(index, status::wrong, problem);
}

void case_runner::profile(std::size_t index) {
  take_over(index);
  synchronize();
  backend::in_profiler_range(title(cases_.record(index)).c_str(), [&] { launch(index); });
}

std::optional<std::size_t> case_runner::fixed_repetitions() const {
  const auto hook = live_.hooks().repetitions;
  if (hook == nullptr) return std::nullopt;
  const std::int64_t count = hook(live_.self(), data_.device_args());
  if (count < 1) throw error(fmt::format("repetitions() is {}, but must be at least 1", count));
  return count;
}

std::optional<std::size_t> case_runner::baseline_of(std::size_t index,
                                                    const index_list& among) const {
  const case_request& own = cases_.request(index);
  const auto found = std::ranges::find_if(among, [&](std::size_t other) {
    const case_request& theirs = cases_.request(other);
    return theirs.variant == 0 && (theirs.blocksize == own.blocksize || theirs.blocksize == 0);
  });
  return own.variant != 0 && found != among.end() ? std::optional(*found) : std::nullopt;
}

sampler case_runner::make_sampler() {
  std::vector<backend::timed_work> work(cases_.size());
  for (std::size_t index = 0; index < work.size(); ++index) {
    work[index] = {.before = [this, index] { take_over(index); },
                   .launch = [this, index] { launch(index); },
                   .single_kernel = !live_.variant(cases_.request(index).variant).on_host};
  }
  return {std::move(work),
          backend::device_timer(),
          {{options_.cold_cache, on_},
           options_.precision,
           options_.budget_seconds,
           options_.seed,
           device().emulated},
          [this](const index_list& active) { cases_.begin(active, timing_step); }};
}

void case_runner::record_time(const sampler& samples, std::size_t index) {
  case_record& record = cases_.record(index);
  const interval time = samples.time(index);
  const measurement method = samples.method(index);
  record.time_ns = time;
  record.measured = method;
  record.warnings.clear();
  add_warnings(record, time, method);
  if (record.launch) {
    const erased_kernel& kernel = live_.variant(cases_.request(index).variant).kernel;
    record.launch->occupancy = backend::occupancy(kernel, shapes_[index]);
  }
}

void case_runner::measure(const index_list& indices) {
  if (indices.empty()) return;
  std::vector<std::optional<std::size_t>> baselines(cases_.size());
  for (const std::size_t index : indices) baselines[index] = baseline_of(index, indices);

  sampler samples = make_sampler();
  samples.warm_up(indices);
  if (const auto count = fixed_repetitions()) {
    samples.sample_exactly(indices, *count);
  } else {
    samples.sample_until_known(indices, baselines);
  }
  const std::vector<std::string> disturbances = backend::device_timer().disturbances();

  const std::string damage = data_.inspect_inputs_and_guards();
  if (!damage.empty() && indices.size() == 1) {
    cases_.close(indices.front(), status::wrong, damage + ", during timing");
    return;
  }
  if (!damage.empty()) {  // they share the buffers, so only timing each alone shows who did it
    for (const std::size_t index : indices) measure({index});
    return;
  }
  for (const std::size_t index : indices) verify(index, ", after timing; it was right at first");
  for (const std::size_t index : indices) {
    if (!cases_.is_open(index)) continue;
    record_time(samples, index);
    case_record& record = cases_.record(index);
    record.warnings.insert(record.warnings.end(), disturbances.begin(), disturbances.end());
    const std::optional<std::size_t> baseline = baselines[index];
    if (baseline && cases_.is_open(*baseline) && !device().emulated) {
      record.over_baseline = samples.speedup_over(*baseline, index);
    }
  }
}

void case_runner::tune() {
  const auto is_open = [&](std::size_t index) { return cases_.is_open(index); };
  for (index_list candidates = cases_.open(); !candidates.empty(); candidates = cases_.open()) {
    sampler samples = make_sampler();
    const index_list finalists = samples.race(candidates);
    if (!data_.inspect_inputs_and_guards().empty()) {
      measure(candidates);  // which finds the case that did the damage
      return;
    }
    for (const std::size_t index : candidates) {
      if (std::ranges::find(finalists, index) == finalists.end()) record_time(samples, index);
    }
    // Afresh, since the samples that made them finalists are biased in their favour.
    measure(finalists);
    if (std::ranges::all_of(finalists, is_open)) return;
  }
}

}  // namespace cuvette::detail
