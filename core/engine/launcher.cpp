#include "engine/launcher.hpp"

#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "device/limits.hpp"

namespace cuvette::detail::engine {
namespace {

std::array<std::int64_t, 3> sides(extent size) { return {size.x, size.y, size.z}; }

/// Throws `launch_error` unless the device and the kernel can take the geometry.
results::launch_record describe_launch(const erased_kernel& kernel, const geometry& shape) {
  const backend::kernel_resources needs = backend::inspect(kernel);
  backend::require_device_accepts(shape);
  backend::require_kernel_accepts(shape, needs);
  return {.grid = sides(shape.grid),
          .block = sides(shape.block),
          .dynamic_shared_bytes = static_cast<std::int64_t>(shape.shared_bytes),
          .static_shared_bytes = static_cast<std::int64_t>(needs.static_shared_bytes),
          .registers = needs.registers,
          .local_bytes = static_cast<std::int64_t>(needs.local_bytes)};
}

}  // namespace

void launcher::attempt(std::size_t index, cases::job_step step, function_ref<void()> action,
                       const std::string& note) const {
  cases.begin(step, {index});
  try {
    action();
    simt::finding_log::instance().raise();
    cases.note(index, simt::finding_log::instance().take());
  } catch (const device_error&) {
    throw;
  } catch (...) {
    failure cause = current_failure();
    synchronize();
    data.inspect_inputs_and_guards();  // the next case must not inherit any damage
    // With nothing to compute, an empty grid is the right one, although no GPU takes it.
    if (cause.state == status::launch_error && data.has_only_empty_results()) {
      cases.skip(index, results::skip_cause::launches_nothing);
    } else {
      cause.message += note;
      cases.fail(index, cause);
    }
  }
}

void launcher::plan() const {
  cases.begin(cases::job_step::reference, cases.open());
  data.choose_reference();
  const std::string gap = data.gap_in_expectations();
  for (const std::size_t index : cases.open()) {
    attempt(index, cases::job_step::launch_hook, [&] {
      running_case& each = cases[index];
      if (const auto cause = live.plan(each, data.device_args(), data.least_bytes_moved())) {
        cases.skip(index, *cause);
        return;
      }
      if (!gap.empty()) each.record.warnings.push_back({gap});
      if (data.is_reference(each.variant)) each.record.message = "it is the reference";
      each.warnings_before_timing = each.record.warnings.size();
      const bool timing_only = live.variant(each.variant).timing_only;
      if (timing_only) each.record.timing_only = true;
      each.record.state = data.verifiable() && !timing_only ? status::ok : status::unchecked;
      if (!live.variant(each.variant).on_host)
        each.record.launch = describe_launch(each.kernel, each.shape);
    });
  }
}

void launcher::prepare(std::size_t index) const {
  data.restore();
  live.prepare(cases[index], data.device_args());
}

std::optional<std::size_t> launcher::fixed_repetitions() const {
  const auto hook = live.hooks().repetitions;
  if (hook == nullptr) return std::nullopt;
  const std::int64_t count = hook(live.self(), data.device_args());
  if (count < 1) throw error(fmt::format("repetitions() is {}, but must be at least 1", count));
  return count;
}

}  // namespace cuvette::detail::engine
