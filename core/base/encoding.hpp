#pragma once

#include <string>

namespace cuvette::detail {

/// Drops a byte-order mark, and converts UTF-16 or UTF-32 (PowerShell writes the first) to UTF-8.
/// Without a mark, the text must begin with an ASCII character, as JSON does.
std::string to_utf8(std::string bytes);

}  // namespace cuvette::detail
