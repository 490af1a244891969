#include "sweep/exec.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/scratch_folder.hpp"
#include "sweep/build/steps.hpp"
#include "sweep/interruption.hpp"
#include "sweep/worker_pool.hpp"

namespace cuvette::detail::sweep {
namespace {

void require_ptx_backend() {
  if (const std::string obstacle = lack_of_ptx(); !obstacle.empty())
    throw usage_error("exec needs the ptx backend, but " + obstacle);
}

std::string before_own(const std::string& first, const char* variable) {
  const std::string own = base::environment(variable);
  return fmt::format("{}={}{}{}", variable, first, own.empty() ? "" : ":", own);
}

/// Several processes of a program may find the same.
bool take_note(checked_run& run, const results::finding_note& note) {
  using enum results::finding_note::category;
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
  const std::string folder = scratch.path();
  const auto [refused, reason] =
      base::capture({.words = {support_folder() + "/prepare-program", path, folder}});
  if (refused != 0)
    throw usage_error(fmt::format("cannot check '{}': {}", name, base::trim(reason)));

  // By name, since LD_PRELOAD cannot hold a path with a space.
  const bool has_stand_ins = std::filesystem::exists(folder + "/libcuvette-stand-ins.so");
  const std::string notes = folder + "/findings";
  base::write_file(notes, "");
  base::command start{
      .words = options.words,
      .environment = {before_own(has_stand_ins ? "libcuvette-runtime.so:libcuvette-stand-ins.so"
                                               : "libcuvette-runtime.so",
                                 "LD_PRELOAD"),
                      before_own(support_folder() + ':' + folder, "LD_LIBRARY_PATH"),
                      fmt::format("{}={}", results::finding_note::variable, notes),
                      "CUVETTE_PTX_ARCHITECTURE=" + options.architecture,
                      "CUDA_VISIBLE_DEVICES="}};  // so that nothing gets to a real GPU unchecked
  if (options.output_to_stderr) start.redirections = {{STDERR_FILENO, STDOUT_FILENO}};

  defer_interruptions();
  base::process program(start);
  checked_run run;
  std::size_t seen = 0;
  for (std::optional<int> status; !status;) {
    status = program.wait_for(0.2);
    throw_if_interrupted();
    run.status = status.value_or(0);
    const auto all = results::finding_note::all_in(base::read_file(notes));
    for (; seen < all.size(); ++seen) {
      if (take_note(run, all[seen])) options.tell(all[seen]);
    }
  }
  return run;
}

}  // namespace cuvette::detail::sweep
