#pragma once

#include <cuvette/detail/function_ref.hpp>

#include <cstddef>

namespace cuvette::detail::base {

std::size_t usable_cores();

/// Calls `body(begin, end)` on pieces of [0, count), on all cores if there is enough to share.
/// Each piece begins at a multiple of `piece`, by default one huge page of floats. Rethrows an
/// exception from `body`.
void parallel_for(std::size_t count, function_ref<void(std::size_t, std::size_t)> body,
                  std::size_t piece = std::size_t{1} << 19);

}  // namespace cuvette::detail::base
