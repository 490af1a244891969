#pragma once

#include <cstdint>

// IEEE binary16 and bfloat16, as bit patterns. Narrowing rounds to nearest, ties to even.
namespace cuvette::detail {

float half_to_float(std::uint16_t bits);
std::uint16_t float_to_half(float value);
float bfloat16_to_float(std::uint16_t bits);
std::uint16_t float_to_bfloat16(float value);

}  // namespace cuvette::detail
