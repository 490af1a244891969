#pragma once

#include "cases/plan.hpp"

namespace cuvette::detail::sweep {

/// Takes over the finished cases of an earlier run at `path`, if there is one, and removes them
/// from the plan, but for timeouts. Throws `usage_error` if that run used another build, device or
/// method.
void resume(const std::string& path, results::run& current, cases::plan& remaining);

}  // namespace cuvette::detail::sweep
