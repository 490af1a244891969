#pragma once

#include <cstdint>
#include <string_view>

// Numbers as people type them. Each is read exactly, or refused with a `usage_error`.
namespace cuvette::detail::cases {

/// 1000, 1_000, 1e6, 1.5k, 4Mi, 0x100, 2^20 or 2^20+1.
std::int64_t parse_integer(std::string_view text);

/// 0.5 or 1e-3, or any of the above. It is finite.
double parse_real(std::string_view text);

}  // namespace cuvette::detail::cases
