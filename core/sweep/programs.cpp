#include "sweep/programs.hpp"

#include <cuvette/error.hpp>

#include <filesystem>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "config.hpp"
#include "sweep/build/run_build.hpp"
#include "sweep/build/worker.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;

namespace {

constinit const char* public_header = nullptr;

}  // namespace

void look_beside_header(const char* header) { public_header = header; }

std::string support_folder() {
  // Relative paths come first, so that a build tree or an installation can be moved.
  const fs::path here = base::program_folder();
  std::vector<fs::path> folders{here, here / config::support_from_bin, here / "../apps"};
  if (public_header != nullptr) {
    folders.push_back(fs::path(public_header).parent_path() / ".." / config::support_from_include);
  }
  folders.insert(folders.end(), {config::support_in_build, config::support_installed});
  for (const fs::path& folder : folders) {
    if (std::error_code unreadable; fs::exists(folder / "worker-recipe", unreadable))
      return fs::canonical(folder);
  }
  throw usage_error(fmt::format("cannot find Cuvette's workers from '{}'", here.string()));
}

std::string current_revision(const sources& from) {
  const std::string folder = fs::absolute(from.files.at(0)).parent_path();
  const char* describe = R"(git -C "$0" describe --always --dirty --exclude '*' 2>/dev/null)";
  return std::string(base::trim(base::capture({.words = {"sh", "-c", describe, folder}}).output));
}

bool has_gpu_support() { return config::has_gpu; }

built_worker worker_program(const sources& from, backend::target where) {
  if (!from.files.empty()) return cached_worker(from, where);
  const std::string suite = from.suite.empty() ? base::environment("CUVETTE_SUITE") : from.suite;
  const std::string name =
      fmt::format("{}-{}", suite.empty() ? "worker" : suite, backend::traits_of(where).flavor);
  std::string path = fs::path(support_folder()) / name;
  // scripts/run sets this, so that a first run waits only for the builds that it uses.
  if (const std::string builder = base::environment("CUVETTE_BUILD_WITH"); !builder.empty()) {
    std::vector<std::string> words{builder, "apps/" + name};
    const std::string suffix = '+' + base::join(from.needed, "+");
    constexpr std::size_t longest_suffix = 160;  // a file's name has at most 255 bytes
    const bool in_part = !from.needed.empty() && suffix.size() <= longest_suffix;
    if (in_part) words.insert(words.end(), from.needed.begin(), from.needed.end());
    if (run_build(words, from.shown).status != 0)
      throw usage_error("the experiments did not compile");
    if (in_part && fs::exists(path + suffix)) path += suffix;
  }
  if (!fs::exists(path)) throw usage_error(fmt::format("'{}' has not been built", path));
  return {path};
}

}  // namespace cuvette::detail::sweep
