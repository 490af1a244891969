#include "sweep/run_plan.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "results/writer.hpp"
#include "sweep/compute_sanitizer.hpp"
#include "sweep/counters.hpp"
#include "sweep/predictions.hpp"
#include "sweep/resume.hpp"

namespace cuvette::detail::sweep {
namespace {

results::run_context describe_run(const worker_pool& workers, const plan_options& options) {
  const cases::job_options& job = options.dispatch.job;
  results::run_context context = workers.context;
  context.command = results::to_string(job.mode);
  context.cache = job.cold_cache ? "cold" : "warm";
  context.timing = job.sustained ? "sustained" : "bursts";
  context.seed = job.seed;
  if (job.mode == results::run_mode::predict) {
    context.where = backend::target::model;
    context.device = options.predict_for.value().device;
  }
  return context;
}

void execute(worker_pool& workers, const cases::plan& chosen, const plan_options& options,
             const plan_listener& listener,
             const std::function<void(results::case_record)>& store) {
  listener.start(chosen.case_count());
  const dispatch_listener news{store, listener.warning, listener.tick};
  if (options.dispatch.job.mode == results::run_mode::predict) {
    predict_cases(workers, chosen, options.predict_for.value(), options.predict, options.dispatch,
                  news);
  } else if (!options.sanitizer_tools.empty() && !workers.context.emulated()) {
    workers.close();
    listener.note("running under compute-sanitizer: " + base::join(options.sanitizer_tools, ", "));
    if (workers.slots.size() > 1) listener.warning("it uses the first of --devices alone");
    dispatch_under_sanitizer(chosen.jobs(), workers.slots.front().command, options.sanitizer_tools,
                             options.dispatch, news);
  } else {
    dispatch(chosen.jobs(), workers.slots, options.dispatch, news);
  }
  if (!options.keep_workers) workers.close();
}

void confirm_slowdowns(results::run& all, worker_pool& workers, const cases::plan& chosen,
                       const plan_options& options, const plan_listener& listener) {
  const std::vector<results::case_id> suspects = find_suspects(*options.against, all);
  if (suspects.empty()) return;
  listener.note(fmt::format("measuring {} again, in a fresh worker",
                            base::counted(suspects.size(), "suspect case")));
  measure_again(suspects, all, workers, chosen, options.dispatch,
                {{}, listener.warning, listener.tick});
}

void read_counters(results::run& all, worker_pool& workers, const cases::plan& chosen,
                   const counter_plan& counting, const plan_options& options,
                   const plan_listener& listener) {
  if (counting.metrics.empty() || !counting.obstacle.empty()) return;
  listener.note("reading the counters, in a fresh worker");
  add_counters(all, workers, chosen, counting.metrics, options.dispatch,
               {{}, listener.warning, listener.tick});
}

void stand_in_for_counters(results::run& all, const worker_pool& workers, const cases::plan& chosen,
                           const counter_plan& counting, const plan_options& options,
                           const plan_listener& listener) {
  if (counting.metrics.empty() || !options.emulates_counters) return;
  const std::size_t lacking =
      options.predict_for
          ? adopt_emulated_counters(all, counting.metrics)
          : emulate_counters(all, workers, chosen, counting.metrics, options.dispatch);
  if (lacking == 0) return;
  listener.note(fmt::format(
      "no counters for {}: an experiment needs arguments for them, and an emulated one needs a "
      "prediction, which has only counts of instructions and traffic",
      base::counted(lacking, "case")));
}

/// They would double the size of a run, and those that were asked for have been adopted by now.
void drop_predicted_counters(results::run& all) {
  for (results::case_record& record : all.cases) {
    if (record.predicted) record.predicted->counters.clear();
  }
}

using place_table = std::unordered_map<results::case_id, std::int64_t, results::case_id::hash>;

place_table places_in(const cases::plan& chosen, const std::vector<results::case_record>& unbuilt) {
  place_table places;
  for (const results::case_record& record : unbuilt) places.emplace(record.id, places.size() + 1);
  for (const cases::job& work : chosen.jobs()) {
    for (const results::case_id& id : work) places.emplace(id, places.size() + 1);
  }
  return places;
}

/// Cases end in any order. Those of a resumed file that the plan lacks come first.
void sort_by(const place_table& places, std::vector<results::case_record>& records) {
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  for (const results::case_record& record : records) {
    const auto found = places.find(record.id);
    order.emplace_back(found != places.end() ? found->second : 0, order.size());
  }
  std::ranges::sort(order);
  std::vector<results::case_record> sorted;
  sorted.reserve(records.size());
  for (const auto& [place, index] : order) sorted.push_back(std::move(records[index]));
  records = std::move(sorted);
}

}  // namespace

const results::run& plan_outcome::whole() const {
  if (early_end) std::rethrow_exception(early_end);
  return all;
}

plan_outcome run_plan(worker_pool& workers, cases::plan chosen, const plan_options& options,
                      const plan_listener& listener) {
  plan_outcome outcome{{.context = describe_run(workers, options), .cases = {}, .complete = false}};
  results::run& all = outcome.all;
  all.context.experiments = chosen.experiments();
  std::vector<results::case_record> unbuilt = failed_cases(workers.failures, all.context);
  if (options.against != nullptr) {
    require_comparable(options.against->before.context, all.context, options.against->options);
  }
  const counter_plan counting =
      options.counters.empty() ? counter_plan{} : plan_counters(workers, options.counters);
  if (!counting.obstacle.empty()) listener.no_counters(counting.obstacle);
  std::optional<results::results_writer> writer;
  if (!options.results_path.empty()) writer.emplace(options.results_path, options.resume);
  const place_table places = places_in(chosen, unbuilt);
  if (const auto& shard = options.shard) {
    all.context.shard = {shard->index, shard->count, chosen.digest()};
    chosen.keep_shard(shard->index, shard->count);
    if (shard->index != 1) unbuilt.clear();
  }
  std::optional<cases::plan> remaining;
  if (options.resume && !holds_only_build_failures(options.results_path)) {
    resume(options.results_path, all, remaining.emplace(chosen));
    listener.note(fmt::format("resuming: {} done, {} to go",
                              base::counted(all.cases.size(), "case"), remaining->case_count()));
  }

  const auto store = [&](results::case_record record) {
    if (options.shard) record.place = places.at(record.id);
    all.cases.push_back(std::move(record));
    // A prediction cannot be resumed, so an older file stays until the new one is whole.
    if (writer && !all.context.predicted()) writer->update(all);
  };
  try {
    for (const results::case_record& record : unbuilt) {
      // A resumed file may tell of an earlier error.
      std::erase_if(all.cases, [&](const auto& earlier) { return earlier.id == record.id; });
    }
    for (results::case_record& record : unbuilt) store(std::move(record));
    execute(workers, remaining ? *remaining : chosen, options, listener,
            [&](results::case_record record) {
              listener.finished(record);
              store(std::move(record));
            });
    if (options.against != nullptr) confirm_slowdowns(all, workers, chosen, options, listener);
    read_counters(all, workers, chosen, counting, options, listener);
    if (options.predict_for && options.dispatch.job.mode == results::run_mode::run) {
      const std::string obstacle =
          add_predictions(all, workers, chosen, *options.predict_for, options.dispatch);
      if (!obstacle.empty()) {
        listener.note(
            fmt::format("no limiters are shown: {}; 'cuvette predict' tells more", obstacle));
      }
    }
    stand_in_for_counters(all, workers, chosen, counting, options, listener);
    if (!all.context.predicted()) drop_predicted_counters(all);
    all.complete = true;
  } catch (...) {  // what has finished is still kept
    outcome.early_end = std::current_exception();
    workers.slots.clear();
  }
  sort_by(places, all.cases);
  if (writer) writer->finish(all);
  if (writer && !writer->set_aside().empty()) {
    listener.note(fmt::format("the unfinished run that was in '{}' is kept as '{}'",
                              options.results_path, writer->set_aside()));
  }
  return outcome;
}

}  // namespace cuvette::detail::sweep
