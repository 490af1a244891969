#pragma once

#include <cuvette/host_device.hpp>

namespace cuvette {

namespace detail {
/// Never defined: a call of it in a constant makes a compile error that quotes its name.
CUVETTE_HOST_DEVICE void architecture_must_be_like_80_or_90a();
}  // namespace detail

/// A GPU architecture, spelt as after `--arch`. As a variant's `static constexpr` member `needs`,
/// "80" asks for sm_80 or later, "90a" for that one alone, and "100f" for its family.
struct architecture {
  int number = 0;   ///< 90 for compute capability 9.0
  char suffix = 0;  ///< 'a', 'f' or none

  architecture() = default;

  CUVETTE_HOST_DEVICE constexpr architecture(int capability, char letter)
      : number(capability), suffix(letter) {}

  consteval architecture(const char* name) {
    for (; *name >= '0' && *name <= '9'; ++name) number = number * 10 + (*name - '0');
    if (*name == 'a' || *name == 'f') suffix = *name++;
    if (number < 10 || number > 999 || *name != 0) detail::architecture_must_be_like_80_or_90a();
  }

  /// Whether code that is compiled for this architecture may use all of `needed`'s instructions.
  CUVETTE_HOST_DEVICE constexpr bool offers(architecture needed) const {
    if (needed.suffix == 'a') return suffix == 'a' && number == needed.number;
    if (needed.suffix == 'f' && (suffix == 0 || number / 10 != needed.number / 10)) return false;
    return number >= needed.number;
  }
};

}  // namespace cuvette
