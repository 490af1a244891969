#include "base/files.hpp"

#include <cuvette/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail::base {
namespace fs = std::filesystem;
namespace {

/// A new file in the folder of `target`, removed unless it was renamed.
class sibling_file {
 public:
  explicit sibling_file(const std::string& target)
      // Process numbers would not do: hosts that share a file system repeat them.
      : path_(fs::path(target).replace_filename(".cuvette-" +
                                                fmt::format("{:x}", std::random_device{}()))),
        file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (!file_) throw usage_error(system_failure("write", target));
  }
  sibling_file(const sibling_file&) = delete;
  sibling_file& operator=(const sibling_file&) = delete;
  ~sibling_file() { unlink(path_.c_str()); }

  int get() const { return file_.get(); }
  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
  descriptor file_;
};

void write_stream(const std::string& path, std::string_view text) {
  const bool flushed = std::fflush(stdout) == 0;
  const descriptor file(path == "-" ? dup(STDOUT_FILENO)
                                    : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  // A closed pipe is no error: its SIGPIPE interrupts the command, once the files are written.
  if ((!flushed || !file || !write_all(file.get(), text)) && errno != EPIPE) {
    throw usage_error(system_failure("write", path == "-" ? "standard output" : path));
  }
}

}  // namespace

descriptor::~descriptor() {
  if (number_ >= 0) close(number_);
}

std::string system_failure(std::string_view action, const std::string& path) {
  const char* cause = std::strerror(errno);
  return fmt::format("cannot {} '{}': {}", action, path, cause);
}

std::string read_file(const std::string& path, std::size_t limit) {
  const descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat about{};
  if (!file || fstat(file.get(), &about) != 0) throw usage_error(system_failure("read", path));
  std::string text;
  char chunk[1 << 16];
  while (static_cast<std::size_t>(about.st_size) <= limit && text.size() <= limit) {
    const ssize_t count = read(file.get(), chunk, sizeof chunk);
    if (count == 0) return text;
    if (count > 0) {
      text.append(chunk, count);
    } else if (errno != EINTR) {
      throw usage_error(system_failure("read", path));
    }
  }
  throw usage_error(too_large(path, limit));
}

std::string too_large(const std::string& path, std::size_t limit) {
  return fmt::format("'{}' is too large: the limit is {}", path,
                     format_bytes(static_cast<double>(limit)));
}

bool write_all(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file, text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(count);
  }
  return true;
}

bool is_stream(const std::string& path) {
  std::error_code missing;
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" ||
         path.starts_with("/dev/fd/") || fs::is_other(path, missing);
}

std::string resolve_links(const std::string& path) {
  std::error_code failure;
  const fs::path resolved = fs::weakly_canonical(path, failure);
  return failure ? path : resolved.string();
}

void prepare_output(const std::string& path) {
  if (path == "-") return;
  std::error_code failure;
  if (!fs::path(path).has_filename() || fs::is_directory(path, failure)) {
    throw usage_error(fmt::format("cannot write '{}': it names a folder, not a file", path));
  }
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) {
    throw usage_error(system_failure("write", path));
  }
  if (is_stream(path)) return;
  fs::create_directories(fs::absolute(path).parent_path(), failure);
  if (failure) {
    throw usage_error(fmt::format("cannot create the folder of '{}': {}", path, failure.message()));
  }
  const sibling_file trial(resolve_links(path));
  if (!write_all(trial.get(), "\n")) throw usage_error(system_failure("write", path));
}

void write_file(const std::string& path, std::string_view text) {
  if (is_stream(path)) {
    write_stream(path, text);
    return;
  }
  const std::string target = resolve_links(path);
  const sibling_file draft(target);
  struct stat old{};
  if (stat(target.c_str(), &old) == 0) fchmod(draft.get(), old.st_mode & 0777);
  if (!write_all(draft.get(), text) || fsync(draft.get()) != 0 ||
      std::rename(draft.path(), target.c_str()) != 0) {
    throw usage_error(system_failure("write", path));
  }
}

std::string program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace cuvette::detail::base
