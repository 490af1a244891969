#pragma once

namespace cuvette::detail::cpu {

/// Whether this program's kernels were compiled to report their memory accesses.
bool instrumented();

}  // namespace cuvette::detail::cpu
