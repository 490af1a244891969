#pragma once

#include "device/counter_reader.hpp"

namespace cuvette::detail::cuda {

/// Starts CUPTI's profiler, which then stays in the process. Throws `error` if it cannot.
backend::counter_reader& device_counters();

}  // namespace cuvette::detail::cuda
