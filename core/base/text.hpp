#pragma once

#include <fmt/core.h>
#if FMT_VERSION >= 110000  // which took fmt::format out of the light header
#include <fmt/format.h>
#endif

#include <string>
#include <string_view>
#include <vector>

// Neither fmt nor `shortest` asks the locale, so none can change a file or a message.
namespace cuvette::detail::base {

/// The fewest characters that read back exactly: 1e+05, where fmt writes 100000. CSV files and the
/// digests of shards hold this spelling.
std::string shortest(double value);
std::string shortest(float value);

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

/// The candidate closest to a misspelt name; empty if none is close.
std::string closest(std::string_view name, const std::vector<std::string>& candidates);

/// "; did you mean 'x'?" for that candidate, or nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

/// Whether `name` is `pattern`, or matches it as a shell glob.
bool matches(const std::string& pattern, const std::string& name);

}  // namespace cuvette::detail::base
