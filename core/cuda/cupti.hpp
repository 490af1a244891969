#pragma once

#include <cuvette/detail/function_ref.hpp>

#include "device/activities.hpp"

namespace cuvette::detail::cuda {

enum class tracing : std::uint8_t {
  /// Kernels run one at a time, untouched, with some microseconds between them. Two that wait for
  /// each other never end.
  serial,
  /// They run as they would, but each block reports its start and end.
  concurrent
};

/// What the device does for `work`, which must wait for its end. Gives nothing if CUPTI is missing,
/// is taken by a profiler, or lost a record; `work` may then not have run.
std::optional<backend::activities> record_activities(tracing how, function_ref<void()> work);

}  // namespace cuvette::detail::cuda
