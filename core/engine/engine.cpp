#include "engine/engine.hpp"

#include <cuvette/device.hpp>

#include <algorithm>

#include "engine/full_shape.hpp"
#include "engine/idle_kernels.hpp"
#include "engine/measure/count.hpp"
#include "engine/measure/measure.hpp"
#include "engine/needs.hpp"
#include "engine/tensors/files.hpp"
#include "engine/tracing.hpp"
#include "engine/verify/verify.hpp"

namespace cuvette::detail::engine {
namespace {

void tune(const launcher& run, const cases::job_options& options) {
  const auto is_open = [&](std::size_t index) { return run.cases[index].open; };
  while (!run.cases.open().empty()) {
    const index_list finalists = find_finalists(run, options);
    // Afresh, since the samples that made them finalists are biased in their favour.
    measure(run, options, finalists);
    verify_again(run, finalists);
    if (std::ranges::all_of(finalists, is_open)) return;
  }
}

void launch_for_profiler(const launcher& run, std::size_t index) {
  run.prepare(index);
  synchronize();
  backend::in_profiler_range(run.cases[index].record.id.title().c_str(),
                             [&] { run.launch(index); });
}

void run_with_data(const launcher& run, const cases::job_options& options) {
  verify(run);
  const index_list verified = run.cases.open();
  if (options.mode == results::run_mode::run) {
    measure(run, options, verified);
    verify_again(run, verified);
  } else if (options.mode == results::run_mode::check) {
    verify_on_new_input(run);
  } else if (options.mode == results::run_mode::tune) {
    tune(run, options);
  } else if (options.mode == results::run_mode::profile) {
    for (const std::size_t index : verified) {
      run.attempt(index, cases::job_step::launch, [&] { launch_for_profiler(run, index); });
    }
  }
}

/// An experiment without buffers, such as one that prints, gets no launch that it did not ask for.
void run_without_data(const launcher& run, const cases::job_options& options) {
  for (const std::size_t index : run.cases.open()) {
    run.attempt(index, cases::job_step::launch, [&] {
      const std::size_t count = run.fixed_repetitions().value_or(1);
      if (options.mode == results::run_mode::profile) {
        launch_for_profiler(run, index);
      } else if (options.mode == results::run_mode::check) {
        run.prepare(index);
        for (std::size_t i = 0; i < count; ++i) run.launch(index);
        synchronize();
      } else {
        measure_exactly(run, options, index, count);
      }
      const std::string flaw = run.data.inspect_results(poison).flaw;
      if (!flaw.empty()) run.cases.fail(index, {status::wrong, flaw});
    });
  }
}

void between_setup_and_teardown(const problem& live, const void* args, case_list& cases,
                                function_ref<void()> work) {
  const auto teardown = [&] {
    live.hooks().teardown(live.self(), args);
    synchronize();
  };
  try {
    cases.begin(cases::job_step::setup, cases.open());
    live.hooks().setup(live.self(), args);
    synchronize();
    work();
  } catch (...) {
    try {
      teardown();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is the cause
    }
    throw;
  }
  cases.begin(cases::job_step::teardown, cases.open());
  teardown();
}

void run_problem(const problem& live, case_list& cases, const cases::job_options& options) {
  // A blocking stream, so that hooks which use the default stream are ordered with the launches.
  static const stream queue;
  problem_data data(live, options.seed, queue);
  between_setup_and_teardown(live, data.device_args(), cases, [&] {
    const launcher run{live, data, cases, queue, options.dump_folder};
    run.plan();
    if (cases.open().empty()) return;
    if (!options.counted_metrics.empty()) {
      read_counters(run, options);
    } else {
      (live.hooks().arguments != nullptr ? run_with_data : run_without_data)(run, options);
    }
  });
}

/// As far as that is known before the experiment exists.
void skip_what_cannot_run(const description& experiment, const results::axis_values& params,
                          case_list& cases) {
  const auto feasible = experiment.entry.feasible;
  const bool runs_gpu_only = backend::traits_of(backend::current_target()).runs_gpu_only;
  for (const std::size_t index : cases.open()) {
    const variant_entry& variant = experiment.typed_for(params).variants.at(cases[index].variant);
    if (!runs_gpu_only && variant.gpu_only) {
      cases.skip(index, results::skip_cause::needs_gpu);
    } else if (const std::string reason = unmet_need(variant); !reason.empty()) {
      cases.skip(index, results::skip_cause::needs_architecture, reason);
    } else if (feasible != nullptr && !feasible(experiment.pack(params).get())) {
      cases.skip(index, results::skip_cause::infeasible);
    }
  }
}

}  // namespace

void run_job(const description& experiment, const cases::job& work,
             const cases::job_options& options, const job_listener& listener, void* existing) {
  look_for_tensors_beside(experiment.info.file);
  results::axis_values params = experiment.info.problem_of(work.front());
  if (options.at_full_size) params = experiment.info.at_full_size(std::move(params));
  case_list cases(experiment.info, work, options.baseline, listener);
  cases.begin(cases::job_step::construction, cases.open());
  skip_what_cannot_run(experiment, params, cases);
  if (cases.open().empty()) return;
  warn_of_idle_kernels(experiment, params, cases);

  // Before the experiment exists, since its constructor may ask for the device's size.
  std::optional<simt::trace_session> session;
  if (options.mode == results::run_mode::predict) {
    session.emplace(options.multiprocessors);
    session->names_lines = options.names_lines;
    session->lists_code = options.lists_code;
  }
  {
    const problem live(experiment, params, existing);
    cases.begin(cases::job_step::data, cases.open());
    if (session) {
      lazy_data data(live, options.seed);
      between_setup_and_teardown(live, data.device_args(), cases,
                                 [&] { trace_cases(*session, live, data, cases); });
    } else {
      run_problem(live, cases, options);
    }
  }
  if (options.checks_full_shape) check_full_shape(experiment, params, options.seed, cases);
  cases.close_rest();
}

}  // namespace cuvette::detail::engine
