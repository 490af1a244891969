#pragma once

#include "report/table.hpp"
#include "results/record.hpp"

namespace cuvette::detail::cli {

struct output_paths {
  std::string json{};
  std::string csv{};
  std::string markdown{};
  std::string benchmark_json{};

  /// Throws `usage_error` if one cannot be written, two are the same, or one is among `inputs`.
  void prepare(const std::vector<std::string>& inputs = {}) const;

  bool uses_standard_output() const;
};

/// Prints for people: on standard output, or on standard error if `aside`.
void print(const std::string& text, bool aside = false);
bool print_in_colour(bool aside = false);

/// Prints the table and writes the files, all but the results file.
void publish(const results::run& all, const report::table& body, const output_paths& paths);

/// 1 if a case failed or, if `strict`, there is a warning; else 0.
int exit_status(const results::run& all, bool strict);

}  // namespace cuvette::detail::cli
