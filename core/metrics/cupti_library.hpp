#pragma once

#include <cstddef>

#include "base/shared_library.hpp"

namespace cuvette::detail::metrics {

/// Empty if CUPTI is not installed, or the toolkit lacked it when Cuvette was built.
const base::shared_library& cupti_library();

/// Calls a function of CUPTI's profiler, each of which takes one struct. Throws `error`, with the
/// cause in the user's terms, if it is missing or fails.
void call_cupti(const char* function, void* parameters);

/// Such a struct, zeroed. CUPTI tells its version by `size`.
template <class Parameters>
Parameters sized(std::size_t size) {
  Parameters parameters{};
  parameters.structSize = size;
  return parameters;
}

}  // namespace cuvette::detail::metrics
