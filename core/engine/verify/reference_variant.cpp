// The part of `problem_data` that has a variant supply the expected results.

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "engine/needs.hpp"
#include "engine/verify/problem_data.hpp"

namespace cuvette::detail::engine {

void problem_data::choose_reference() {
  std::optional<running_case> wanted = source_.reference_case();
  if (!wanted) return;
  if (source_.variant(wanted->variant).gpu_only &&
      !backend::traits_of(backend::current_target()).runs_gpu_only) {
    return;
  }
  if (!unmet_need(source_.variant(wanted->variant)).empty()) return;
  try {
    if (source_.plan(*wanted, device_args(), 0).has_value()) return;
  } catch (const launch_error&) {  // NOLINT(bugprone-empty-catch): running it will say so
  }
  reference_case_ = std::move(wanted);
}

bool problem_data::is_reference(std::size_t variant) const {
  return reference_case_ && reference_case_->variant == variant && needs_reference();
}

std::optional<failure> problem_data::run_reference_variant(const host_arrays& arrays,
                                                           bool as_an_aside) {
  // No other variant may find its work in scratch space.
  std::vector<std::pair<buffer*, allocation>> saved;
  for (buffer& each : buffers_) {
    if (!as_an_aside && each.info.role != buffer_role::scratch) continue;
    saved.emplace_back(&each, backend::allocate(each.info.bytes()));
    backend::copy(saved.back().second.get(), each.device->data(), each.info.bytes(), on_);
  }
  reset_scratch();
  restore();
  poison_outputs(poison);
  for (std::size_t i = 0; as_an_aside && i < buffers_.size(); ++i) {
    if (buffers_[i].info.starts_with_data())
      backend::upload(buffers_[i].device->data(), arrays[i], buffers_[i].info.bytes());
  }

  running_case& variant = reference_case_.value();
  std::optional<failure> cause;
  try {
    source_.plan(variant, device_args(), 0);
    source_.prepare(variant, device_args());
    synchronize();
    source_.launch(variant, device_args(), on_);
    synchronize();
    simt::finding_log::instance().take();  // its own case gets its warnings
  } catch (const device_error&) {
    throw;
  } catch (...) {
    cause = current_failure();
  }
  synchronize();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].info.is_result())
      backend::download(arrays[i], buffers_[i].device->data(), buffers_[i].info.bytes());
  }

  for (const auto& [each, copy] : saved)
    backend::copy(each->device->data(), copy.get(), each->info.bytes(), on_);
  const std::string damage = inspect_inputs_and_guards();
  if (!cause && !damage.empty()) cause = failure{status::wrong, damage};
  if (cause && cause->state == status::launch_error && has_only_empty_results())
    return std::nullopt;
  if (cause) {
    cause->message = fmt::format("the reference variant '{}' failed: {}", variant.record.id.variant,
                                 cause->message);
  }
  return cause;
}

}  // namespace cuvette::detail::engine
