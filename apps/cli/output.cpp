#include "cli/output.hpp"

#include <cuvette/error.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "report/exports.hpp"
#include "report/summary.hpp"

namespace cuvette::cli {
namespace {

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

}  // namespace

void output_paths::prepare(const std::vector<std::string>& inputs) const {
  std::set<std::string> seen;
  for (const std::string& path : {json, csv, markdown, benchmark_json}) {
    if (path.empty()) continue;
    const std::string place =
        is_standard_output(path) ? "-" : detail::resolve_links(std::filesystem::absolute(path));
    if (!seen.insert(place).second && place != "/dev/null") {
      throw usage_error(fmt::format("two outputs would both go to '{}'", path));
    }
    if (path.ends_with(".cu")) {  // as in 'list --json mine.cu'
      throw usage_error(fmt::format(
          "the output would go to the source file '{}'; give the option a file of its own, or -",
          path));
    }
    for (const std::string& input : inputs) {
      std::error_code missing;
      if (std::filesystem::equivalent(input, path, missing) && !detail::is_stream(path)) {
        throw usage_error(fmt::format("the output would overwrite the input '{}'", input));
      }
    }
    detail::prepare_output(path);
  }
}

bool output_paths::uses_standard_output() const {
  return std::ranges::any_of(std::array{json, csv, markdown, benchmark_json}, is_standard_output);
}

void print(const std::string& text, bool aside) {
  if (aside) {
    detail::write_all(STDERR_FILENO, text);
  } else {
    detail::write_file("-", text);
  }
}

bool print_in_colour(bool aside) {
  return detail::wants_colour(aside ? STDERR_FILENO : STDOUT_FILENO);
}

void publish(const detail::results& all, const detail::table& body, const output_paths& paths) {
  const bool aside = paths.uses_standard_output();
  print(detail::to_text(all, body, print_in_colour(aside)), aside);
  if (!paths.csv.empty()) detail::write_file(paths.csv, detail::to_csv(all));
  if (!paths.markdown.empty()) detail::write_file(paths.markdown, detail::to_markdown(all, body));
  if (!paths.benchmark_json.empty()) {
    detail::write_file(paths.benchmark_json, detail::to_benchmark_json(all));
  }
}

int exit_status(const detail::results& all) {
  return std::ranges::any_of(all.cases, failed, &detail::case_record::state) ? 1 : 0;
}

}  // namespace cuvette::cli
