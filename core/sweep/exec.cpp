#include "sweep/exec.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/scratch_folder.hpp"
#include "sweep/build/steps.hpp"
#include "sweep/interruption.hpp"
#include "sweep/worker_pool.hpp"

namespace cuvette::detail::sweep {
namespace {

constexpr const char* stand_ins = "libcuvette-stand-ins.so";

void require_ptx_backend() {
  if (const std::string obstacle = lack_of_ptx(); !obstacle.empty())
    throw usage_error("exec needs the ptx backend, but " + obstacle);
}

std::string before_own(const std::string& first, const char* variable) {
  const std::string own = base::environment(variable);
  return fmt::format("{}={}{}{}", variable, first, own.empty() ? "" : ":", own);
}

/// Several processes of a program may find the same.
bool take_note(checked_run& run, std::set<std::string>& programs,
               const results::finding_note& note) {
  using enum results::finding_note::category;
  if (note.what == started) {
    programs.insert(note.found.file);
    return false;
  }
  run.used_runtime = true;
  if (note.what == unsupported && run.unsupported.empty()) run.unsupported = note.found.message;
  if (note.what != finding && note.what != warning) return false;
  std::vector<results::finding>& list =
      note.what == warning && !note.found.accepted ? run.warnings : run.findings;
  const results::finding& found = note.found;
  const bool is_new = std::ranges::none_of(list, [&](const results::finding& old) {
    return old.kind == found.kind && old.file == found.file && old.line == found.line &&
           old.accepted == found.accepted && (old.line != 0 || old.message == found.message);
  });
  if (is_new) list.push_back(found);
  return is_new;
}

/// Why a program cannot run on Cuvette's runtime, if so. See the script for what it makes.
std::optional<std::string> prepare(const std::string& program, const std::string& folder) {
  const auto [refused, reason] =
      base::capture({.words = {support_folder() + "/prepare-program", program, folder}});
  return refused != 0 ? std::optional(std::string(base::trim(reason))) : std::nullopt;
}

/// Nothing could be prepared for one that a script started, so it may have got past the checker.
void review_child(checked_run& run, const std::string& program, const exec_options& options) {
  const base::scratch_folder scratch;
  if (const auto obstacle = prepare(program, scratch.path())) {
    if (run.unsupported.empty())
      run.unsupported = fmt::format("'{}' ran unchecked: {}", program, *obstacle);
  } else if (std::filesystem::exists(scratch.file(stand_ins))) {
    run.warnings.push_back(
        {.kind = {},
         .message = fmt::format("'{}' has calls of NVIDIA's that the ptx backend "
                                "lacks; run it by itself to learn of any that it makes",
                                program)});
    options.tell({results::finding_note::category::warning, run.warnings.back()});
  }
}

/// Ctrl-C has reached the program too, and anything else has not.
void pass_on_interruption(const base::process& program, bool& is_passed) try {
  if (!is_passed) throw_if_interrupted();
} catch (const interrupted& stop) {
  is_passed = true;
  if (stop.signal != SIGINT || tcgetpgrp(STDERR_FILENO) != getpgrp()) program.kill(stop.signal);
}

}  // namespace

std::string build_program(sources from) {
  require_ptx_backend();
  if (base::environment("CUVETTE_ARCHITECTURES").empty()) from.default_architectures = "90a";
  const builder steps(from, backend::target::ptx_checked);
  const auto require_made = [](const std::string& source, const build_product& product) {
    if (!product.path.empty()) return;
    base::write_all(STDERR_FILENO, with_short_paths(product.output));
    throw usage_error("the program did not build: " + build_failure(source, product.output).text());
  };
  const std::vector<compiled_file> files = steps.compile_all(file_kind::program);
  for (const compiled_file& file : files) require_made(file.source, file.object);
  const build_product program = steps.link(files, file_kind::program);
  require_made(files.front().source, program);
  return program.path;
}

checked_run run_checked(const exec_options& options) {
  require_ptx_backend();
  const std::string& name = options.words.at(0);
  const std::string path =
      name.find('/') != std::string::npos ? name : base::find_program(name).value_or("");
  if (path.empty()) throw usage_error(fmt::format("there is no program '{}' on the PATH", name));
  if (access(path.c_str(), X_OK) != 0) throw usage_error(base::system_failure("run", name));
  const base::scratch_folder scratch;
  const std::string& folder = scratch.path();
  if (const auto obstacle = prepare(path, folder))
    throw usage_error(fmt::format("cannot check '{}': {}", name, *obstacle));

  // By name, since LD_PRELOAD cannot hold a path with a space.
  std::string preloaded = "libcuvette-runtime.so";
  if (std::filesystem::exists(scratch.file(stand_ins))) preloaded += std::string(":") + stand_ins;
  const std::string notes = folder + "/findings";
  base::write_file(notes, "");
  base::command start{
      .words = options.words,
      .environment = {before_own(preloaded, "LD_PRELOAD"),
                      before_own("verify_asan_link_order=0", "ASAN_OPTIONS"),
                      before_own(support_folder() + ':' + folder, "LD_LIBRARY_PATH"),
                      fmt::format("{}={}", results::finding_note::variable, notes),
                      "CUVETTE_PTX_ARCHITECTURE=" + options.architecture,
                      "CUDA_VISIBLE_DEVICES="}};  // so that nothing gets to a real GPU unchecked
  if (options.output_to_stderr) start.redirections = {{STDERR_FILENO, STDOUT_FILENO}};

  defer_interruptions();
  base::process program(start);
  checked_run run;
  std::set<std::string> programs;
  std::size_t seen = 0;
  bool is_passed = false;
  for (std::optional<int> status; !status;) {
    status = program.wait_for(0.2);
    pass_on_interruption(program, is_passed);
    run.status = status.value_or(0);
    const auto all = results::finding_note::all_in(base::read_file(notes));
    for (; seen < all.size(); ++seen) {
      if (take_note(run, programs, all[seen])) options.tell(all[seen]);
    }
  }
  programs.erase(base::resolve_links(std::filesystem::absolute(path)));
  for (const std::string& child : programs) review_child(run, child, options);
  return run;
}

}  // namespace cuvette::detail::sweep
