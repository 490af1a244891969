#pragma once

#include <cstddef>

namespace cuvette::detail::cpu {

/// While launches are traced, records a copy, or a fill if `from` is null. Returns whether it is
/// still to be carried out, which a large one is not.
bool trace_transfer(const void* from, std::size_t bytes);

}  // namespace cuvette::detail::cpu
