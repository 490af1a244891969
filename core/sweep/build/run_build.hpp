#pragma once

#include "sweep/programs.hpp"

namespace cuvette::detail::sweep {

/// Runs a build script, and returns its exit status. Whatever it has started ends with this
/// process, and with an interruption, which is thrown.
int run_build(std::vector<std::string> words, build_output shown);

}  // namespace cuvette::detail::sweep
