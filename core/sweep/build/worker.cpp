#include "sweep/build/worker.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "sweep/build/steps.hpp"

namespace cuvette::detail::sweep {
namespace {

/// What nvcc makes of a file, if there is one to ask.
std::optional<build_product> ask_nvcc(sources from, const std::string& source) try {
  if (!has_gpu_support()) return std::nullopt;
  from.files = {source};
  from.shown = build_output::none;
  return builder(from, backend::target::gpu).compile_all().front().object;
} catch (const usage_error&) {
  return std::nullopt;
}

/// Gathers the files that fail, and shows why.
struct failure_list {
  void add(const std::string& source, const std::string& output) {
    failures.emplace_back(source, output);
    show(output);
  }

  /// g++ reads only a part of CUDA, so its errors may be no fault of the file's.
  void add_after_asking_nvcc(const std::string& source, const std::string& output) {
    const std::optional<build_product> theirs = ask_nvcc(from, source);
    build_failure& failure = failures.emplace_back(source, output);
    if (theirs && !theirs->path.empty()) {
      results::finding& cause = failure.cause;
      cause.message = "nvcc compiles this but g++ does not, so it needs --backend ptx or a GPU: " +
                      cause.message;
      show(fmt::format("{}:{}: error: {}\n{}", cause.file, cause.line, cause.message,
                       from.verbose ? output : ""));
      return;
    }
    show(output);
    if (!theirs) return;
    const build_failure other(source, theirs->output);
    if (other.cause.file != failure.cause.file || other.cause.line != failure.cause.line)
      show(fmt::format("nvcc does not compile it either: {}\n", other.text()));
  }

  void show(const std::string& output) const {
    if (from.shown == build_output::all) base::write_all(STDERR_FILENO, with_short_paths(output));
  }

  const sources& from;
  std::vector<build_failure> failures{};
};

builder builder_for(const sources& from, backend::target where) try {
  return {from, where};
} catch (const no_toolkit_error& cause) {
  throw no_toolkit_error(fmt::format("cannot build for the {}: {}; --backend cpu does without",
                                     where == backend::target::gpu ? "GPU" : "ptx backend",
                                     cause.what()));
}

}  // namespace

built_worker cached_worker(const sources& from, backend::target where) {
  const builder steps = builder_for(from, where);
  failure_list failed{from};
  std::vector<compiled_file> files = steps.compile_all();
  const auto require_enough = [&] {
    if (files.empty() || (!failed.failures.empty() && !from.keep_going))
      throw build_error(failed.failures, where);
  };
  std::erase_if(files, [&](const compiled_file& file) {
    if (!file.object.path.empty()) return false;
    if (!backend::traits_of(where).runs_gpu_only && from.shown == build_output::all) {
      failed.add_after_asking_nvcc(file.source, file.object.output);
    } else {
      failed.add(file.source, file.object.output);
    }
    return true;
  });
  require_enough();

  build_product worker = steps.link(files);
  if (worker.path.empty()) {
    // Objects share no symbols, so each links alone if it can at all.
    const bool is_alone = files.size() == 1;
    std::erase_if(files, [&](const compiled_file& file) {
      const build_product alone = is_alone ? worker : steps.link({file});
      if (alone.path.empty()) failed.add(file.source, alone.output);
      return alone.path.empty();
    });
    require_enough();
    worker = steps.link(files);
  }
  if (worker.path.empty()) {
    failed.show(worker.output);
    throw usage_error("each of the files links, but not all of them together");
  }
  built_worker built{.program = worker.path, .failures = failed.failures};
  for (const compiled_file& file : files) built.files.push_back(file.source);
  return built;
}

}  // namespace cuvette::detail::sweep
