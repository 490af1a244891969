#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cuvette::detail::report {

/// Numbered as a compiler does, and safe to show: valid UTF-8 of a bounded length, without tabs
/// or control characters.
std::vector<std::string> displayable_lines(std::string_view content);

/// At most `width` code points, of which the last is "…" if there were more.
std::string cut_to(std::string text, std::size_t width);

struct source_file {
  std::vector<std::string> lines{};
  std::string flaw{};  ///< why it has none, or why they may not be those that were compiled

  /// Counting from 1; empty for a line that it lacks.
  std::string_view line(std::int64_t number) const;
};

/// Reads each file once.
class source_files {
 public:
  /// A file that was written after `built` is in doubt.
  explicit source_files(std::optional<std::filesystem::file_time_type> built = std::nullopt)
      : built_(built) {}

  const source_file& operator[](const std::string& path);

 private:
  source_file read(const std::string& path) const;

  std::optional<std::filesystem::file_time_type> built_;
  std::map<std::string, source_file> known_;
};

}  // namespace cuvette::detail::report
