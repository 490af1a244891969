#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Numbers are written with `to_chars` throughout, so no locale can change a file or a message.
namespace cuvette::detail {

template <class T>
void append(std::string& text, const T& part) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, char>) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, part).ptr);
  } else {
    text += part;
  }
}

/// Joins strings and numbers. A float gets the shortest form that reads back exactly.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

std::string fixed(double value, int decimals);
std::string hexadecimal(unsigned long long value);

/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

std::string to_lower(std::string text);

/// One word for a POSIX shell, whatever it holds.
std::string shell_quoted(const std::string& word);

/// Replaces control characters, so that a name can neither break a line nor drive a terminal.
std::string printable(std::string_view text);

/// The number of code points in UTF-8 text.
std::size_t display_width(std::string_view text);

/// "; did you mean 'x'?" for the candidate closest to a misspelt name; empty if none is close.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

/// Whether `name` is `pattern`, or matches it as a shell glob.
bool matches(const std::string& pattern, const std::string& name);

}  // namespace cuvette::detail
