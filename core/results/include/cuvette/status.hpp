#pragma once

#include <cstdint>

namespace cuvette {

enum class status : std::uint8_t {
  ok,
  unchecked,  ///< it ran, but has no reference or check
  wrong,
  crashed,
  timeout,
  launch_error,
  skipped
};

/// The spelling in results files.
const char* to_string(status value);

constexpr bool failed(status value) {
  return value != status::ok && value != status::unchecked && value != status::skipped;
}

}  // namespace cuvette
