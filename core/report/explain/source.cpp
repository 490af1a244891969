#include "report/explain/source.hpp"

#include <cuvette/error.hpp>

#include <array>
#include <bit>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cuvette::detail::report {
namespace {

constexpr std::size_t tab_width = 4;
constexpr std::size_t longest_line = 400;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

struct character {
  std::size_t bytes = 1;
  char32_t code = 0xFFFD;  ///< which stands for broken UTF-8
};

character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t bytes = std::countl_one(lead);
  if (bytes == 0) return {1, lead};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if (!continues_character(next)) return {};
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  if (code < least.at(bytes - 2) || code > 0x10FFFF || is_surrogate) return {};
  return {bytes, code};
}

/// Not so what could drive a terminal, or turn the direction of the text.
bool can_be_shown(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  return code >= 0x20 && !within(0x7F, 0x9F) && !within(0x2028, 0x202E) &&
         !within(0x2066, 0x2069) && code != 0xFFFD;
}

std::string displayable(std::string_view line) {
  std::string text;
  for (std::size_t column = 0; !line.empty() && column <= longest_line;) {
    const auto [bytes, code] = first_character(line);
    const std::size_t width = code == '\t' ? tab_width - column % tab_width : 1;
    if (code == '\t' || code == '\f') {
      text.append(width, ' ');
    } else {
      text += can_be_shown(code) ? line.substr(0, bytes) : "\uFFFD";
    }
    column += width;
    line.remove_prefix(bytes);
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return cut_to(std::move(text), longest_line);
}

}  // namespace

std::vector<std::string> displayable_lines(std::string_view content) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (content.starts_with(byte_order_mark)) content.remove_prefix(byte_order_mark.size());
  std::vector<std::string> lines;
  while (!content.empty()) {
    const std::size_t end = std::min(content.find_first_of("\r\n"), content.size());
    lines.push_back(displayable(content.substr(0, end)));
    content.remove_prefix(end);
    if (content.starts_with('\r')) content.remove_prefix(1);
    if (content.starts_with('\n')) content.remove_prefix(1);
  }
  return lines;
}

std::string cut_to(std::string text, std::size_t width) {
  if (base::display_width(text) <= width) return text;
  std::size_t end = 0;
  for (std::size_t begun = 0; continues_character(text[end]) || ++begun < width;) ++end;
  text.resize(end);
  return text + "…";
}

std::string_view source_file::line(std::int64_t number) const {
  return number >= 1 && number <= std::ssize(lines) ? lines[number - 1] : std::string_view();
}

source_file source_files::read(const std::string& path) const try {
  constexpr std::size_t largest = std::size_t{64} << 20;
  std::error_code unknown;
  // A #line directive may name anything, and a pipe or a terminal would never end.
  if (!std::filesystem::is_regular_file(path, unknown)) return {.flaw = "the file is not there"};
  const bool is_newer = built_ && std::filesystem::last_write_time(path, unknown) > *built_;
  return {displayable_lines(base::read_file(path, largest)),
          is_newer ? "the file is newer than its build, so the lines may be off" : ""};
} catch (const usage_error& cause) {
  return {.flaw = cause.what()};
}

const source_file& source_files::operator[](const std::string& path) {
  const auto [entry, is_new] = known_.try_emplace(path);
  if (is_new) entry->second = read(path);
  return entry->second;
}

}  // namespace cuvette::detail::report
