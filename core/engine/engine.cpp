#include "engine/engine.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "engine/case_runner.hpp"
#include "engine/tracing.hpp"

namespace cuvette::detail {
namespace {

/// Why a case cannot run here, as far as that is known before the experiment exists.
const char* reason_to_skip(const description& experiment, const job& work, std::size_t index) {
  if (device().emulated && experiment.info.variants.at(work.cases[index].variant).gpu_only) {
    return "needs a GPU";
  }
  const auto feasible = experiment.entry.feasible;
  return feasible != nullptr && !feasible(experiment.pack(work.params).data()) ? infeasible_message
                                                                               : nullptr;
}

void between_setup_and_teardown(const problem& live, const void* args, case_list& cases,
                                const std::function<void()>& work) {
  const auto teardown = [&] {
    live.hooks().teardown(live.self(), args);
    synchronize();
  };
  try {
    cases.begin(cases.open(), "setup");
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
  cases.begin(cases.open(), "teardown");
  teardown();
}

void run_problem(const problem& live, case_list& cases, const job_options& options) {
  if (options.mode == job_mode::trace) {
    lazy_data data(live, options.seed);
    between_setup_and_teardown(live, data.device_args(), cases,
                               [&] { trace_cases(live, data, cases); });
    return;
  }
  // A blocking stream, so that hooks which use the default stream are ordered with the launches.
  static const stream queue;
  problem_data data(live, options.seed, queue);
  between_setup_and_teardown(live, data.device_args(), cases,
                             [&] { case_runner(live, data, cases, options, queue).run(); });
}

}  // namespace

void run_job(const description& experiment, const job& work, const job_options& options,
             const job_listener& listener, void* existing) {
  case_list cases(experiment.info, work, listener);
  cases.begin(cases.open(), "construction");
  for (const std::size_t index : cases.open()) {
    if (const char* reason = reason_to_skip(experiment, work, index)) {
      cases.close(index, status::skipped, reason);
    }
  }
  if (cases.open().empty()) return;
  std::optional<simt::trace_session> session;
  if (options.mode == job_mode::trace) session.emplace(options.multiprocessors);
  {
    const problem live(experiment, work.params, existing);
    cases.begin(cases.open(), "preparing the data");
    run_problem(live, cases, options);
  }
  cases.close_rest();
}

std::pair<status, std::string> current_failure() {
  try {
    throw;
  } catch (const launch_error& cause) {
    return {status::launch_error, cause.what()};
  } catch (const kernel_fault& cause) {
    return {status::wrong, cause.what()};
  } catch (const error& cause) {
    return {status::crashed, cause.what()};
  } catch (const std::exception& cause) {
    return {status::crashed, fmt::format("exception: {}", cause.what())};
  } catch (const char* text) {
    return {status::crashed, fmt::format("exception: {}", text)};
  } catch (...) {
    return {status::crashed, "an exception that is no std::exception"};
  }
}

void run_in_process(describe_function describe, void* self) {
  const description experiment(describe);
  job work{.experiment = experiment.info.name, .params = {}, .cases = {}};
  for (const axis_info& axis : experiment.info.axes) {
    work.params.emplace_back(axis.name, default_value(experiment.info, axis, device().emulated));
  }
  for (std::size_t i = 0; i < experiment.info.variants.size(); ++i) work.cases.push_back({i});

  std::vector<std::string> failures;
  const job_listener listener{
      .begin = [](const auto&, const char*) {},
      .finish =
          [&](std::size_t, const case_record& record) {
            if (!failed(record.state)) return;
            failures.push_back(fmt::format("{}: {}", title(record), record.message));
          }};
  run_job(experiment, work, {}, listener, self);
  if (!failures.empty()) throw error(join(failures, "\n"));
}

}  // namespace cuvette::detail
