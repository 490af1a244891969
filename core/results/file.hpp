#pragma once

#include "base/files.hpp"
#include "results/record.hpp"

namespace cuvette::detail::results {

/// Throws a `usage_error` that names the file, the place and the cause.
run read_results(const std::string& path);

/// As `read_results`, but it drops a last case that a power cut left half written.
run recover_results(const std::string& path);

/// The content of a results file, with one case on each line.
std::string to_json(const run& all);

// The parts of that, for adding to a file: all before the closing brackets, the lines of the cases
// from number `first` on, and the closing brackets.
std::string without_tail(const run& all);
std::string case_lines(const run& all, std::size_t first);
std::string tail(bool complete);

}  // namespace cuvette::detail::results
