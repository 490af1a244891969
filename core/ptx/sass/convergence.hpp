#pragma once

#include "ptx/code/instruction.hpp"

namespace cuvette::detail::ptx::sass {

/// A rank for each instruction. If the lanes at the lowest always run first, they join where a
/// GPU's do, however the PTX is laid out: behind a branch, behind a loop, and before its next turn.
std::vector<u32> convergence_ranks(const routine& kernel);

}  // namespace cuvette::detail::ptx::sass
