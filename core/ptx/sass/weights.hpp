#pragma once

#include "ptx/sass/flow.hpp"

// How often machine code runs, from how often its PTX did. Each instruction names the statement
// that it came from, but `ptxas` unrolls loops further, moves code in and out of branches, and
// expands divisions into routines with branches of their own.
namespace cuvette::detail::ptx::sass {

struct statement_runs {
  std::string_view opcode;
  double runs = 0;
};

/// For each block. The instructions' `statement` is an index into `statements`, and the kernel was
/// entered `entries` times.
std::vector<double> weigh(std::span<const instruction> code, std::span<const basic_block> blocks,
                          std::span<const statement_runs> statements, double entries);

}  // namespace cuvette::detail::ptx::sass
