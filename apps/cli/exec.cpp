#include "sweep/exec.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cstring>

#include "base/files.hpp"
#include "base/process.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::cli {
namespace {

struct exec_request {
  sweep_options sweep;
  std::vector<std::string> arguments;
};

void show_note(const results::finding_note& note) {
  const results::finding& found = note.found;
  if (found.accepted) {
    log::info("accepted: " + found.message);
  } else {
    (note.what == results::finding_note::category::warning ? log::warning
                                                           : log::error)(found.message);
  }
}

std::string as_json(const sweep::checked_run& run, const std::vector<std::string>& program) {
  std::vector<std::string> warnings;
  std::ranges::transform(run.warnings, std::back_inserter(warnings), &results::finding::message);
  base::json document{{"format", "cuvette-exec"}, {"version", 1}, {"program", program}};
  document[run.status >= 0 ? "exit_status" : "signal"] = std::abs(run.status);
  if (!run.unsupported.empty()) document["unsupported"] = run.unsupported;
  document["findings"] = base::json::array();
  for (const results::finding& each : run.findings)
    document["findings"].push_back(base::encode(each));
  document["warnings"] = warnings;
  return base::dump(document, 1) + '\n';
}

/// The program where PATH leads to it, and its arguments: behind a wrapper such as `env`, one of
/// them is the real program.
std::vector<std::string> files_named_by(std::vector<std::string> words) {
  if (const auto found = base::find_program(words.front())) words.push_back(*found);
  return words;
}

int check_program(const exec_request& request) {
  const sweep_options& options = request.sweep;
  sweep::sources from = options.workers.experiments;
  from.files = options.names;
  if (from.files.empty() && request.arguments.empty())
    throw usage_error("name the program's .cu files, or after -- a program that is built already");
  if (from.files.empty() && from.compile_flags.size() + from.link_flags.size() > 0)
    throw usage_error("-I, -D, -L, -l and --flag apply to source files");
  for (const std::string& file : from.files) {
    if (std::ranges::none_of(std::array{".cu", ".cpp", ".cc", ".cxx"},
                             [&](auto* end) { return file.ends_with(end); }))
      throw usage_error(fmt::format(
          "'{}' is no .cu or .cpp file; a built program and any arguments go after --", file));
  }
  options.output.prepare(from.files.empty() ? files_named_by(request.arguments) : from.files);

  sweep::exec_options how{.words = request.arguments,
                          .output_to_stderr = options.output.uses_standard_output(),
                          .tell = show_note};
  if (from.files.empty()) {
    how.architecture = from.architectures;
  } else {
    how.words.insert(how.words.begin(), sweep::build_program(from));
  }
  sweep::checked_run run = sweep::run_checked(how);
  if (!run.used_runtime && from.files.empty()) {
    run.warnings.push_back({.kind = {},
                            .message = "nothing was checked: the program never called a CUDA "
                                       "runtime that was linked with -cudart shared"});
    log::warning(run.warnings.back().message);
  }
  if (!options.output.json.empty())
    base::write_file(options.output.json,
                     as_json(run, from.files.empty() ? request.arguments : from.files));

  if (run.status < 0)
    log::error(fmt::format("the program was ended by signal {} ({})", -run.status,
                           strsignal(-run.status)));
  if (!run.unsupported.empty()) log::error(run.unsupported);
  const auto faults = std::ranges::count(run.findings, false, &results::finding::accepted);
  if (run.unsupported.empty() || faults > 0) {
    log::info(fmt::format(
        "{}, {}", faults > 0 ? base::counted(faults, "finding") : "no findings",
        run.warnings.empty() ? "no warnings" : base::counted(run.warnings.size(), "warning")));
  }
  if (faults > 0) return 1;
  if (!run.unsupported.empty()) return 2;
  if (options.strict && !run.warnings.empty()) return 1;
  return run.status >= 0 ? run.status : 128 - run.status;
}

}  // namespace

subcommand exec_command() {
  const auto request = std::make_shared<exec_request>();
  sweep_options& options = request->sweep;
  return {"exec",
          "Run any CUDA program under the checker, with no GPU",
          {{{"FILE", "FILE.cu", "The program's source files", into(options.names), true},
            strict_option(options.strict),
            {"--json", "FILE", "Write the findings", into(options.output.json)}},
           build_options(options)},
          "cuvette exec vector_add.cu -I include -- --size 1000\n"
          "cuvette exec --json findings.json -- ./tests --quick\n"
          "A built program must have been linked with -cudart shared. The exit status is 1 on a\n"
          "finding, 2 if it cannot be built or run, and otherwise the program's own.",
          [request] { return check_program(*request); },
          into(request->arguments)};
}

}  // namespace cuvette::detail::cli
