#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace cuvette::detail::base {

/// Each is a thousand of the one before.
inline constexpr std::array time_units{"ns", "µs", "ms", "s"};

/// Four significant digits in the unit that suits: "12.40 µs".
std::string format_time(double nanoseconds);

/// In binary units: "48 KiB", "1.5 GiB".
std::string format_bytes(double bytes);

/// Three digits at most: "512", "16.8M". `gap` stands before the letter.
std::string format_amount(double count, const char* gap = "");

/// At least `digits` significant digits, and no exponent.
std::string significant(double value, int digits);

/// A share as a percentage: "12.5%" for 0.125.
std::string format_percent(double share, int decimals);

/// Large powers of two as "2^20", anything else in full.
std::string format_count(std::int64_t count);

}  // namespace cuvette::detail::base
