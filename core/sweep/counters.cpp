#include "sweep/counters.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "results/metric.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::sweep {
namespace {

bool has_passed(const results::case_record& record) {
  return record.state == status::ok || record.state == status::unchecked;
}

/// A host variant has no launch on record, but that timer is kept for a lone kernel.
bool is_one_kernel(const results::case_record& record) {
  return record.launch || (record.measured && record.measured->timer == "cupti");
}

bool lacks_counters(const results::case_record& record) {
  return has_passed(record) && record.counters.empty() && !record.emulated_counters;
}

std::vector<std::string> with_defaults_spelt_out(const std::vector<std::string>& wanted) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  };
  for (const std::string& name : wanted) {
    if (name == results::metric::default_set) {
      std::ranges::for_each(results::metric::defaults, add);
    } else {
      add(name);
    }
  }
  return names;
}

cases::counter_support examine_in(worker_slot& slot, const std::vector<std::string>& names) {
  if (!slot.current) slot.start();
  try {
    cases::counter_support support = slot.current->examine_counters(names);
    slot.close();
    return support;
  } catch (const error& cause) {  // a crash within CUPTI must not cost the times
    slot.current.reset();
    return {std::vector<std::string>(names.size()),
            fmt::format("a trial of them failed ({})", cause.what())};
  }
}

void adopt(results::case_record& record, const results::prediction_record& guess,
           const std::vector<std::string>& metrics) {
  results::emulated_counters_record emulated{guess.machine, guess.params, {}};
  for (const std::string& name : metrics) {
    if (const auto found = guess.counters.find(name); found != guess.counters.end())
      emulated.values.insert(*found);
  }
  if (record.counters.empty() && !emulated.values.empty())
    record.emulated_counters = std::move(emulated);
}

}  // namespace

counter_plan plan_counters(worker_pool& workers, const std::vector<std::string>& wanted) {
  const std::vector<std::string> names = with_defaults_spelt_out(wanted);
  const cases::counter_support support = examine_in(workers.slots.front(), names);
  counter_plan planned{{}, support.obstacle};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (support.flaws.at(i).empty()) {
      planned.metrics.push_back(names[i]);
    } else if (std::ranges::find(wanted, names[i]) != wanted.end()) {
      throw usage_error(support.flaws[i]);
    }
  }
  return planned;
}

void add_counters(results::run& all, worker_pool& workers, cases::plan chosen,
                  const std::vector<std::string>& metrics, dispatch_options options,
                  const dispatch_listener& listener) {
  std::unordered_map<results::case_id, results::case_record*, results::case_id::hash> lacking;
  for (results::case_record& record : all.cases) {
    const auto is_known = [&](const std::string& name) { return record.counters.contains(name); };
    if (has_passed(record) && !std::ranges::all_of(metrics, is_known))
      lacking.emplace(record.id, &record);
  }
  chosen.keep_cases([&](const results::case_id& id) {
    // An experiment without arguments gets no launch that it did not ask for.
    return lacking.contains(id) &&
           std::ranges::find(workers.catalog, id.experiment, &cases::experiment_info::name)
               ->has_args;
  });

  std::vector<std::string> failures;
  const auto take = [&](results::case_record counted) {
    if (!has_passed(counted)) {
      failures.push_back(fmt::format("{}: {}", counted.id.title(), counted.message));
      return;
    }
    results::case_record& record = *lacking.at(counted.id);
    for (const auto& [name, value] : counted.counters) record.counters[name] = value;
    if (!record.counters.empty()) record.emulated_counters.reset();
  };
  workers.close();
  std::vector<worker_slot> counting;
  counting.reserve(workers.slots.size());
  for (const worker_slot& slot : workers.slots)  // what the cases print has been seen
    counting.push_back({{slot.command.start, worker_output::discarded}});
  options.job.counted_metrics = metrics;
  for (const bool one_kernel : {true, false}) {
    cases::plan part = chosen;
    part.keep_cases(
        [&](const results::case_id& id) { return is_one_kernel(*lacking.at(id)) == one_kernel; });
    options.job.counts_one_kernel = one_kernel;
    dispatch(part.jobs(), counting, options, {take, listener.warning, listener.tick});
  }
  for (worker_slot& slot : counting) slot.close();
  if (!failures.empty()) {
    listener.warning(fmt::format("the counters of {} could not be read; {}",
                                 base::counted(failures.size(), "case"), failures.front()));
  }
}

std::size_t adopt_emulated_counters(results::run& all, const std::vector<std::string>& metrics) {
  for (results::case_record& record : all.cases) {
    if (record.predicted) adopt(record, *record.predicted, metrics);
  }
  return std::ranges::count_if(all.cases, lacks_counters);
}

std::size_t emulate_counters(results::run& all, const worker_pool& workers,
                             const cases::plan& chosen, const std::vector<std::string>& metrics,
                             const dispatch_options& options) {
  results::run traced{all.context, {}};
  std::vector<results::case_record*> originals;
  for (results::case_record& record : all.cases) {
    if (!lacks_counters(record)) continue;
    traced.cases.push_back(record);
    originals.push_back(&record);
  }
  if (originals.empty()) return 0;
  // Counts depend little on the machine, so that one's stand in for a GPU with no profile.
  const model::machine profile =
      machine_for(all.context).value_or(model::find_machine("h200", machine_folders()));
  add_predictions(traced, workers, chosen, profile, options);
  for (std::size_t i = 0; i < originals.size(); ++i) {
    if (const auto& guess = traced.cases[i].predicted) adopt(*originals[i], *guess, metrics);
  }
  return std::ranges::count_if(all.cases, lacks_counters);
}

}  // namespace cuvette::detail::sweep
