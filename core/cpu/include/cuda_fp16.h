#pragma once

// The CPU backend's `__half`.

#include <cuvette/detail/cpu/narrow_float.hpp>

struct __half : cuvette::detail::cpu::narrow_float<__half, cuvette::detail::float_to_half,
                                                   cuvette::detail::half_to_float> {
  using narrow_float::narrow_float;
};
struct __half2 : cuvette::detail::cpu::narrow_pair<__half2, __half> {
  using narrow_pair::narrow_pair;
};
using half = __half;
using half2 = __half2;

inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline float __half2float(__half x) { return x; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float2half2_rn(float x) { return {x, x}; }
inline __half2 __float22half2_rn(float2 x) { return {x.x, x.y}; }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline float2 __half22float2(__half2 x) { return {x.x, x.y}; }
