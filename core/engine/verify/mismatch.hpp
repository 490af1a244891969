#pragma once

#include <cuvette/detail/description.hpp>

#include <optional>
#include <string>

// Compares arrays in host memory. A problem is reported as text, which is empty if there is none.
namespace cuvette::detail::engine {

/// NaN in every real type. Its complement is finite in all of them.
inline constexpr std::uint64_t poison = 0x7FF7'7FF7'7FF7'7FF7;

/// What stays known of a buffer after its call to the workspace.
struct buffer_info {
  explicit buffer_info(const buffer_spec& spec);

  std::size_t bytes() const { return count * element_size; }
  std::size_t scalars() const { return bytes() / scalar.size; }

  bool starts_with_data() const {
    return role != buffer_role::output && role != buffer_role::scratch;
  }
  bool is_result() const { return role != buffer_role::input && role != buffer_role::scratch; }

  /// The bytes that a launch has to move: inputs and outputs once, and inout twice.
  double least_traffic() const;

  /// "out[5]", "out[5].y" or "out(1, 2, 3)", from the index of a scalar.
  std::string place(std::size_t index) const;

  /// Whether an output may leave this scalar unwritten: a field's ghost cell or padding.
  bool optional(std::size_t index) const;

  std::string name;
  buffer_role role;
  scalar_type scalar;
  std::size_t element_size;
  std::size_t count;
  std::optional<field_layout> field;
};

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
