#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace cuvette::detail::base {

/// Owns a file descriptor.
class descriptor {
 public:
  descriptor() = default;
  explicit descriptor(int number) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// "cannot ACTION 'PATH': " and the text for `errno`.
std::string system_failure(std::string_view action, const std::string& path);

/// Reads a whole file or pipe. Throws `usage_error` if it cannot, or if it is over `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit = std::size_t{1} << 30);

/// The message for a file of over `limit` bytes.
std::string too_large(const std::string& path, std::size_t limit);

/// Returns false, with `errno` set, if not everything could be written.
bool write_all(int file, std::string_view text);

/// Whether `path` is "-" (standard output), a device or a pipe: written to, but never replaced.
bool is_stream(const std::string& path);

/// Follows symbolic links, so that replacing a file leaves a link to it in place.
std::string resolve_links(const std::string& path);

/// Creates the missing folders of `path`. Throws `usage_error` unless it can then be written.
void prepare_output(const std::string& path);

/// Replaces a file in one step: a crash or a full disk leaves the old content whole.
void write_file(const std::string& path, std::string_view text);

/// The folder that holds the running program.
std::string program_folder();

}  // namespace cuvette::detail::base
