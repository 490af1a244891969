#include "sweep/build/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/host_memory.hpp"
#include "sweep/build/manifest.hpp"
#include "sweep/build/run_build.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;
namespace {

using words = std::vector<std::string>;

// Exit statuses of the scripts.
constexpr int did_not_compile = 3;
constexpr int no_toolkit = 4;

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

words lines_of(std::string_view text) { return base::split(base::trim(text), '\n'); }

words find_toolchain(const sources& from, const char* flavor) {
  base::command search{.words = {support_folder() + "/find-toolchain", flavor}};
  if (!from.architectures.empty())
    search.environment = {"CUVETTE_ARCHITECTURES=" + from.architectures};
  const auto [status, output] = base::capture(search);
  throw_if_interrupted();
  if (status == no_toolkit)
    throw no_toolkit_error(fmt::format("cannot build for the GPU: {}; --backend cpu does without",
                                       base::trim(output)));
  if (status != 0)
    throw usage_error(fmt::format("cannot build experiment files: {}", base::trim(output)));
  return lines_of(output);
}

words build_arguments(const sources& from, const char* flavor) {
  words arguments;
  const auto add = [&](const char* option, const words& values) {
    for (const std::string& value : values) arguments.insert(arguments.end(), {option, value});
  };
  for (const std::string& file : from.files) {
    if (access(file.c_str(), R_OK) != 0) throw usage_error(base::system_failure("read", file));
    add("--source", {fs::absolute(file).lexically_normal()});
  }
  add("--compile", from.compile_flags);
  add("--link", from.link_flags);
  add("--tool", find_toolchain(from, flavor));
  return arguments;
}

/// The builds of one set of files, flags and compilers. Other commands wait while this exists.
class cache_entry {
 public:
  cache_entry(fs::path folder, const sources& from) : folder_(std::move(folder)), from_(from) {
    base::prepare_output(folder_ / "lock");
    lock_ = base::descriptor(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_ || flock(lock_.get(), LOCK_EX) != 0)
      throw usage_error(base::system_failure("lock", folder_));
    if (fs::exists(folder_ / "inputs")) survey();
  }

  /// Named after its inputs, so that a sweep keeps its worker while another run builds a newer one.
  fs::path worker() const {
    return folder_ / fmt::format("worker-{:x}", base::hash_text(manifest_));
  }

  /// A worker that a full disk or a crash has damaged is not.
  bool is_built() const {
    return access(worker().c_str(), X_OK) == 0 && stored_outcome() == success();
  }
  bool is_known_to_fail() const { return stored_outcome() == failure(); }

  /// Returns whether the script succeeded.
  bool build(words script) {
    fs::remove(folder_ / "outcome");
    const auto start = fs::file_time_type::clock::now();
    const int status = run_build(std::move(script), from_.shown);
    if (status != 0 && status != did_not_compile) return false;
    const words inputs = survey();
    if (status == 0) {
      remove_workers_before(start - std::chrono::hours(24 * 7));
      fs::rename(folder_ / "linked", worker());
    }
    // A file saved during the build may not be what the compiler read.
    if (!changed_since(inputs, start))
      base::write_file(folder_ / "outcome", status == 0 ? success() : failure());
    return status == 0;
  }

 private:
  words survey() {
    words inputs = lines_of(base::read_file(folder_ / "inputs"));
    manifest_ = manifest(inputs, from_);
    return inputs;
  }

  std::string success() const {
    const std::string program = base::read_file(worker());
    return fmt::format("built {:x}\n{}", backend::host_checksum(program.data(), program.size()),
                       manifest_);
  }

  std::string failure() const { return "failed\n" + manifest_; }

  std::string stored_outcome() const {
    return fs::exists(folder_ / "outcome") ? base::read_file(folder_ / "outcome") : "";
  }

  void remove_workers_before(fs::file_time_type time) const {
    for (const fs::directory_entry& old : fs::directory_iterator(folder_)) {
      const bool is_worker = old.path().filename().string().starts_with("worker-");
      if (is_worker && old.last_write_time() < time) fs::remove(old);
    }
  }

  fs::path folder_;
  const sources& from_;
  base::descriptor lock_;
  std::string manifest_;
};

}  // namespace

std::string cached_worker(const sources& from, backend::target where) {
  const char* flavor = backend::traits_of(where).flavor;
  words script = build_arguments(from, flavor);
  const std::string program = support_folder() + "/build-worker";
  const fs::path folder =
      cache_root() / fmt::format("{}-{}-{:x}", fs::path(from.files.front()).stem().string(), flavor,
                                 base::hash_text(program + '\n' + base::join(script, "\n")));
  script.insert(script.begin(), {program, flavor, folder});

  cache_entry entry(folder, from);
  if (entry.is_built()) return entry.worker();
  const bool worth_trying = from.shown == build_output::all || !entry.is_known_to_fail();
  if (worth_trying && entry.build(script)) return entry.worker();
  throw usage_error(fmt::format("the experiment did not compile for the {}",
                                where == backend::target::gpu ? "GPU" : "CPU"));
}

}  // namespace cuvette::detail::sweep
