#include "sweep/build/failure.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/text.hpp"
#include "results/file.hpp"
#include "results/record_findings.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;
namespace {

const char* const compile_error = to_string(results::finding_kind::compile_error);

std::optional<results::finding> read_error(const std::string& line) {
  constexpr std::string_view mark = ": error: ";
  const std::size_t end = line.find(mark);
  const std::size_t colon = line.rfind(':', end - 1);
  if (end == std::string::npos || colon == std::string::npos) return std::nullopt;
  std::int64_t number = 0;
  if (std::from_chars(&line[colon + 1], &line[end], number).ptr != &line[end]) return std::nullopt;
  return results::finding{compile_error, results::usable_path(line.substr(0, colon)), number,
                          line.substr(end + mark.size())};
}

std::string summary_of(const std::vector<build_failure>& failures, backend::target where) {
  const char* processor = backend::traits_of(where).runs_gpu_only ? "GPU" : "CPU";
  if (failures.size() == 1) {
    return fmt::format("the experiment did not compile for the {}: {}", processor,
                       failures.front().text());
  }
  return fmt::format("{} experiments did not compile for the {}; the first: {}", failures.size(),
                     processor, failures.front().text());
}

}  // namespace

build_failure::build_failure(const std::string& source, const std::string& output)
    : file(results::usable_path(source)), cause{compile_error, file, 1, "the build was ended"} {
  for (const std::string& line : base::split(base::trim(output), '\n')) {
    if (const std::optional<results::finding> found = read_error(line)) {
      cause = *found;
      return;
    }
    if (!line.empty()) cause.message = line;
  }
}

std::string build_failure::text() const {
  return fmt::format("{}:{}: {}", cause.file, cause.line, cause.message);
}

build_error::build_error(std::vector<build_failure> causes, backend::target target)
    : usage_error(summary_of(causes, target)), failures(std::move(causes)), where(target) {}

std::string with_short_paths(const std::string& output) {
  return base::replace_all('\n' + output, '\n' + (fs::current_path() / "").string(), "\n")
      .substr(1);
}

std::vector<results::case_record> failed_cases(const std::vector<build_failure>& failures,
                                               results::run_context& context) {
  std::vector<results::case_record> records;
  for (const build_failure& failure : failures) {
    std::string name = fs::path(failure.file).stem();
    if (context.find_experiment(name) != nullptr) name = failure.file;
    context.experiments.push_back({name, failure.file});
    results::case_record& record = records.emplace_back();
    record.id = {name, results::baseline_variant, {}};
    record.state = status::launch_error;
    record.message = "did not compile: " + failure.text();
    record.findings = {failure.cause};
  }
  return records;
}

bool holds_only_build_failures(const std::string& path) try {
  if (!fs::is_regular_file(path)) return false;
  const results::run older = results::read_results(path);
  return older.context.build.empty() && !older.cases.empty() &&
         std::ranges::all_of(older.cases, [](const results::case_record& record) {
           return !record.findings.empty() && record.findings.front().kind == compile_error;
         });
} catch (const usage_error&) {
  return false;
}

}  // namespace cuvette::detail::sweep
