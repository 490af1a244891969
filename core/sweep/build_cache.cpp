#include "sweep/build_cache.hpp"

#include <cuvette/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;
namespace {

fs::path cache_root() {
  if (const std::string own = base::environment("CUVETTE_CACHE"); !own.empty())
    return fs::absolute(own);
  if (const std::string shared = base::environment("XDG_CACHE_HOME"); !shared.empty()) {
    return fs::absolute(shared) / "cuvette";
  }
  if (const std::string home = base::environment("HOME"); !home.empty()) {
    return fs::path(home) / ".cache/cuvette";
  }
  throw usage_error("there is no folder for builds: set HOME or CUVETTE_CACHE");
}

/// By content, since checkouts and copies set any time on a file. Libraries and compilers, too
/// large to read on each run, go by size and time.
std::string fingerprint(const std::string& path) {
  constexpr std::uintmax_t largest_read = std::uintmax_t{1} << 19;
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  if (missing) return "missing";
  if (size <= largest_read) return fmt::format("{:x}", base::hash_text(base::read_file(path)));
  return fmt::format("{}@{}", size, fs::last_write_time(path).time_since_epoch().count());
}

/// A line for each file that the build read, which `build-worker` lists in `inputs`.
std::string manifest(const fs::path& inputs) {
  std::string text;
  for (const std::string& path : base::split(base::read_file(inputs), '\n')) {
    if (!path.empty()) text += fmt::format("{} {}\n", fingerprint(path), path);
  }
  return text;
}

bool changed_since(const fs::path& inputs, fs::file_time_type start) {
  for (const std::string& path : base::split(base::read_file(inputs), '\n')) {
    std::error_code missing;
    const auto written = fs::last_write_time(path, missing);
    if (!missing && written > start && written <= fs::file_time_type::clock::now()) return true;
  }
  return false;
}

std::vector<std::string> build_arguments(const sources& from) {
  std::vector<std::string> words;
  for (const std::string& file : from.files) {
    if (access(file.c_str(), R_OK) != 0) throw usage_error(base::system_failure("read", file));
    words.insert(words.end(), {"--source", fs::absolute(file).lexically_normal()});
  }
  for (const std::string& flag : from.compile_flags) words.insert(words.end(), {"--compile", flag});
  for (const std::string& flag : from.link_flags) words.insert(words.end(), {"--link", flag});
  return words;
}

}  // namespace

std::string cached_worker(const sources& from, backend::target where) {
  const std::string script = fs::path(support_folder()) / "build-worker";
  const std::vector<std::string> arguments = build_arguments(from);
  // The script names its compilers, their versions and the GPU's architecture.
  const base::captured toolchain =
      base::capture({.words = {script, "--identify", backend::traits_of(where).flavor}});
  if (toolchain.status != 0) throw usage_error("there is no compiler for experiment files");
  const std::string key =
      fmt::format("{}\n{}{}", script, toolchain.output, base::join(arguments, "\n"));
  const fs::path folder =
      cache_root() / fmt::format("{}-{}-{:x}", fs::path(from.files.front()).stem().string(),
                                 backend::traits_of(where).flavor, base::hash_text(key));

  base::prepare_output(folder / "lock");
  const base::descriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock || flock(lock.get(), LOCK_EX) != 0)
    throw usage_error(base::system_failure("lock", folder));

  const fs::path inputs = folder / "inputs";
  const fs::path stored = folder / "manifest";
  // Named after its inputs, so that a sweep keeps its worker while another run builds a newer one.
  const auto program_for = [&](const std::string& text) {
    return folder / fmt::format("worker-{:x}", base::hash_text(text));
  };
  if (fs::exists(stored) && fs::exists(inputs)) {
    const std::string now = manifest(inputs);
    if (now == base::read_file(stored) && fs::exists(program_for(now))) return program_for(now);
  }

  std::string own_files;
  for (const std::string& file : from.files) own_files += fingerprint(file);
  const fs::path failed = folder / "failed";
  const usage_error no_build(fmt::format("the experiment did not compile for the {}",
                                         where == backend::target::gpu ? "GPU" : "CPU"));
  if (from.optional && fs::exists(failed) && base::read_file(failed) == own_files)
    throw usage_error(no_build);

  fs::remove(stored);
  const auto start = fs::file_time_type::clock::now();
  base::command build{.words = {script, backend::traits_of(where).flavor, folder},
                      .redirections = {{STDERR_FILENO, STDOUT_FILENO}}};
  build.words.insert(build.words.end(), arguments.begin(), arguments.end());
  if (from.optional) build.silence();
  if (base::process(build).wait() != 0) {
    base::write_file(failed, own_files);
    throw usage_error(no_build);
  }
  fs::remove(failed);

  const std::string built = manifest(inputs);
  constexpr auto kept_for = std::chrono::hours(24 * 7);
  for (const fs::directory_entry& old : fs::directory_iterator(folder)) {
    const bool is_worker = old.path().filename().string().starts_with("worker-");
    if (is_worker && start - old.last_write_time() > kept_for) fs::remove(old);
  }
  fs::rename(folder / "linked", program_for(built));
  // A file saved during the build may not be what the compiler read.
  if (!changed_since(inputs, start)) base::write_file(stored, built);
  return program_for(built);
}

}  // namespace cuvette::detail::sweep
