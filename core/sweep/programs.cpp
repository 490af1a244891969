#include "sweep/programs.hpp"

#include <cuvette/error.hpp>

#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "config.hpp"
#include "sweep/build_cache.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;

std::string support_folder() {
  // Relative to the running program, so that a build tree or an installation can be moved.
  const fs::path here = base::program_folder();
  for (const fs::path& folder : {here, here / config::support_from_bin, here / "../apps"}) {
    if (fs::exists(folder / "build-worker")) return fs::canonical(folder);
  }
  for (const char* folder : {config::support_in_build, config::support_installed}) {
    if (fs::exists(fs::path(folder) / "build-worker")) return folder;
  }
  throw usage_error(fmt::format("cannot find Cuvette's workers from '{}'", here.string()));
}

bool has_gpu_support() { return config::has_gpu; }

std::string worker_program(const sources& from, backend::target where) {
  if (!from.files.empty()) return cached_worker(from, where);
  const std::string suite = from.suite.empty() ? base::environment("CUVETTE_SUITE") : from.suite;
  const std::string name =
      fmt::format("{}-{}", suite.empty() ? "worker" : suite, backend::traits_of(where).flavor);
  // scripts/run sets this, so that a first run waits only for the builds that it uses.
  if (const std::string builder = base::environment("CUVETTE_BUILD_WITH"); !builder.empty()) {
    base::command build{.words = {builder, "apps/" + name},
                        .redirections = {{STDERR_FILENO, STDOUT_FILENO}}};
    if (from.optional) build.silence();
    if (base::process(build).wait() != 0) throw usage_error("the experiments did not compile");
  }
  std::string path = fs::path(support_folder()) / name;
  if (!fs::exists(path)) throw usage_error(fmt::format("'{}' has not been built", path));
  return path;
}

}  // namespace cuvette::detail::sweep
