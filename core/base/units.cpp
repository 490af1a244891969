#include "base/units.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/text.hpp"

namespace cuvette::detail::base {

std::string significant(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{:.0f}", value);
  // A value such as 9.9996 gains a digit when it is rounded.
  const double rounded_up = std::fabs(value) * (1 + 0.5 * std::pow(10.0, -digits));
  const int before_point = static_cast<int>(std::floor(std::log10(rounded_up))) + 1;
  return fmt::format("{:.{}f}", value, std::clamp(digits - before_point, 0, 12));
}

std::string format_time(double nanoseconds) {
  std::size_t unit = 0;
  for (; unit + 1 < time_units.size() && std::fabs(nanoseconds) >= 999.95; ++unit)
    nanoseconds /= 1000;
  return fmt::format("{} {}",
                     unit == 0 ? fmt::format("{:.0f}", nanoseconds) : significant(nanoseconds, 4),
                     time_units[unit]);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && bytes >= 1024; ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, bytes == std::floor(bytes) ? 0 : 1, units[unit]);
}

std::string format_amount(double count, const char* gap) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t power = 0;
  for (; power + 1 < prefixes.size() && count >= 999.5; ++power) count /= 1000;
  return power == 0 ? fmt::format("{:.0f}", count) : significant(count, 3) + gap + prefixes[power];
}

std::string format_percent(double share, int decimals) {
  return fmt::format("{:.{}f}", share * 100, decimals) + '%';
}

std::string format_count(std::int64_t count) {
  const auto bits = static_cast<std::uint64_t>(count);
  if (count >= 4096 && std::has_single_bit(bits))
    return fmt::format("2^{}", std::countr_zero(bits));
  return std::to_string(count);
}

}  // namespace cuvette::detail::base
