#pragma once

#include <functional>

#include "results/finding_notes.hpp"
#include "sweep/programs.hpp"

// Runs a CUDA program of the user's on the ptx backend, under the checker.
namespace cuvette::detail::sweep {

/// Builds a program from files that have their own `main`, or takes it from the cache.
std::string build_program(sources from);

struct checked_run {
  int status = 0;  ///< or minus the signal that ended it
  std::vector<results::finding> findings{};
  std::vector<results::finding> warnings{};
  std::string unsupported{};  ///< what ended it early, if anything did
  bool used_runtime = false;
};

struct exec_options {
  std::vector<std::string> words;  ///< the program and its arguments
  std::string architecture{};      ///< such as "80"; by default the newest that it has PTX for
  bool output_to_stderr = false;

  /// Hears of each finding and warning while the program runs.
  std::function<void(const results::finding_note&)> tell = [](const auto&) {};
};

/// Throws `usage_error` if the program cannot be started on Cuvette's runtime. An interruption goes
/// to the program, and is left for the caller to throw.
checked_run run_checked(const exec_options& options);

}  // namespace cuvette::detail::sweep
