#pragma once

#include <cuvette/detail/description.hpp>

#include <optional>
#include <string>

#include "engine/verify/buffer_info.hpp"

// Compares arrays in host memory. A flaw is reported as text, which is empty if there is none.
namespace cuvette::detail::engine {

/// NaN in every real type. Its complement is finite in all of them.
inline constexpr std::uint64_t poison = 0x7FF7'7FF7'7FF7'7FF7;

/// The median magnitude of a sample of the finite, nonzero values; 0 if there are none.
double typical_magnitude(const buffer_info& buffer, const void* data);

struct tolerance_inputs {
  double operations;       ///< that go into all outputs together
  double input_magnitude;  ///< the largest typical one
  std::optional<tolerance_choice> chosen;
};

/// Zero for integers and structs.
tolerance choose_tolerance(const buffer_info& buffer, const void* expected,
                           const tolerance_inputs& inputs);

/// Why nothing can be verified against `expected`: it has NaN or gaps, or zeros would pass.
std::string find_flaw_in_reference(const buffer_info& buffer, const void* expected,
                                   const tolerance& allowed);

/// Whether a right value of an integer or struct could be mistaken for an unwritten one.
bool contains_poison(const buffer_info& buffer, const void* expected);

/// `unwritten` is the pattern that `got` held before the launch, if it was poisoned.
std::string find_mismatch(const buffer_info& buffer, const void* got, const void* expected,
                          const tolerance& allowed, std::optional<std::uint64_t> unwritten);

/// The first of the elements that differ in any bit.
std::string find_changed_input(const buffer_info& buffer, const void* got, const void* original);

void sort_elements(const buffer_info& buffer, void* data);

}  // namespace cuvette::detail::engine
