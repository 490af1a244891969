#pragma once

#include "engine/case_list.hpp"
#include "experiment/description.hpp"

namespace cuvette::detail::engine {

/// Warns where what an author wrote would not run: a variant that falls back on the experiment's
/// kernel, and an `f<E, V>` whose V is no listed variant. In a stripped program it finds neither.
void warn_of_idle_kernels(const description& experiment, const results::axis_values& params,
                          case_list& cases);

}  // namespace cuvette::detail::engine
