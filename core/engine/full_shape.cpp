#include "engine/full_shape.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include "base/rehearsal.hpp"
#include "base/text.hpp"
#include "device/limits.hpp"
#include "device/target.hpp"
#include "engine/check_sizes.hpp"
#include "engine/tracing.hpp"
#include "engine/verify/problem_data.hpp"

namespace cuvette::detail::engine {
namespace {

constexpr double patience_seconds = 5;

std::string sizes_text(const description& experiment, const results::axis_values& params) {
  std::vector<std::string> sizes;
  for (const auto& [name, value] : experiment.info.sizes_in(params))
    sizes.push_back(name + '=' + results::to_string(value));
  return base::join(sizes, " ");
}

/// Why a case cannot be launched, or nothing. Only a host function has to run to show its shapes.
std::string refusal(const problem& live, const void* args, running_case each,
                    function_ref<void(const running_case&)> launch) try {
  if (live.plan(each, args, 0).has_value()) return "";
  if (live.variant(each.variant).on_host) {
    launch(each);
  } else {
    backend::require_device_accepts(each.shape);
    backend::require_kernel_accepts(each.shape, backend::inspect(each.kernel));
  }
  return "";
} catch (const launch_error& cause) {
  return cause.what();
}

/// In a copy of the process, since host code may not survive launches of a few blocks each.
std::string refusal_in_emulation(const description& experiment, const results::axis_values& full,
                                 std::uint64_t seed, const running_case& each) {
  const auto trial = [&] {
    simt::trace_session session(device().multiprocessors);
    session.runs_one_block = true;
    const problem live(experiment, full, nullptr);
    lazy_data data(live, seed);
    live.hooks().setup(live.self(), data.device_args());
    return refusal(live, data.device_args(), each,
                   [&](const running_case& planned) { trace_case(session, live, data, planned); });
  };
  return base::rehearse(trial, patience_seconds).value_or("");
}

/// A warning of a 32-bit index that outgrows its bits at this size, or at one that any GPU holds.
std::string index_warning(const description& experiment, const results::axis_values& full,
                          std::uint64_t seed, running_case each) {
  const auto trial = [&]() -> std::string {
    simt::trace_session session(0);
    session.watches_indices = true;
    const problem live(experiment, full, nullptr);
    lazy_data data(live, seed);
    live.hooks().setup(live.self(), data.device_args());
    if (live.plan(each, data.device_args(), 0).has_value()) return "";
    trace_case(session, live, data, each);
    const auto& [size, share, place] = session.index;
    double volume = 1;
    for (const auto& axis : experiment.info.sizes_in(full))
      volume *= static_cast<double>(std::get<std::int64_t>(axis.second));
    // An index that counts no further than the size itself is as good as the type of that.
    constexpr double small_gpu_bytes = 8.0 * (1 << 30);
    if (share < 1 && (size < 1.5 * volume || data.least_bytes_moved() > share * small_gpu_bytes))
      return "";
    simt::finding_log& log = simt::finding_log::instance();
    log.take();
    log.add(simt::finding_kind::index_overflow, place, "");
    if (log.take().at(0).found.accepted) return "";
    return fmt::format(
        "index overflow: the 32-bit index at {} {} {:.0f} at the GPU's size, {}{}", place.text(),
        share < 1 ? "reaches" : "would have to reach", size, sizes_text(experiment, full),
        share < 1 ? fmt::format(", and overflows at {:.3g} times that", 1 / share) : "");
  };
  return base::rehearse(trial, patience_seconds).value_or("");
}

void refusals_on_gpu(const description& experiment, const results::axis_values& full,
                     std::uint64_t seed, case_list& cases, const index_list& chosen,
                     function_ref<void(std::size_t, const std::string&)> report) try {
  const stream queue;
  const problem live(experiment, full, nullptr);
  problem_data data(live, seed, queue);
  live.hooks().setup(live.self(), data.device_args());
  for (const std::size_t index : chosen) {
    cases.begin(cases::job_step::launch, {index});
    report(index, refusal(live, data.device_args(), cases[index], [&](const running_case& each) {
             data.restore();
             live.prepare(each, data.device_args());
             live.launch(each, data.device_args(), queue);
             synchronize();
           }));
  }
  live.hooks().teardown(live.self(), data.device_args());
  synchronize();
} catch (const device_error&) {
  throw;
} catch (...) {  // NOLINT(bugprone-empty-catch): such as data that this device has no room for
}

}  // namespace

void check_full_shape(const description& experiment, const results::axis_values& params,
                      std::uint64_t seed, case_list& cases) {
  const results::axis_values full = experiment.info.at_full_size(params);
  const auto feasible = experiment.entry.feasible;
  if (full == params || (feasible != nullptr && !feasible(experiment.pack(full).get()))) return;
  index_list chosen = cases.open();
  std::erase_if(chosen, [&](std::size_t index) {
    return !is_largest_check(experiment, params, cases[index].variant);
  });
  if (chosen.empty()) return;

  const auto report = [&](std::size_t index, const std::string& cause) {
    if (cause.empty()) return;
    cases.fail(index, {status::launch_error, fmt::format("at the GPU's size, {}: {}",
                                                         sizes_text(experiment, full), cause)});
  };
  cases.begin(cases::job_step::setup, chosen);
  if (!device().emulated) {
    refusals_on_gpu(experiment, full, seed, cases, chosen, report);
    return;
  }
  for (const std::size_t index : chosen) {
    cases.begin(cases::job_step::launch, {index});
    report(index, refusal_in_emulation(experiment, full, seed, cases[index]));
    if (!cases[index].open || backend::current_target() != backend::target::ptx_checked) continue;
    if (std::string doubt = index_warning(experiment, full, seed, cases[index]); !doubt.empty())
      cases[index].record.warnings.push_back({std::move(doubt)});
  }
}

}  // namespace cuvette::detail::engine
