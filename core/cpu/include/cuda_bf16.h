#pragma once

// The CPU backend's `__nv_bfloat16`.

#include <cuvette/detail/cpu/narrow_float.hpp>

struct __nv_bfloat16
    : cuvette::detail::cpu::narrow_float<__nv_bfloat16, cuvette::detail::float_to_bfloat16,
                                         cuvette::detail::bfloat16_to_float> {
  using narrow_float::narrow_float;
};
struct __nv_bfloat162 : cuvette::detail::cpu::narrow_pair<__nv_bfloat162, __nv_bfloat16> {
  using narrow_pair::narrow_pair;
};
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

inline __nv_bfloat16 __float2bfloat16(float x) { return x; }
inline __nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
inline float __bfloat162float(__nv_bfloat16 x) { return x; }
inline __nv_bfloat162 __floats2bfloat162_rn(float low, float high) { return {low, high}; }
inline __nv_bfloat162 __float2bfloat162_rn(float x) { return {x, x}; }
inline float2 __bfloat1622float2(__nv_bfloat162 x) { return {x.x, x.y}; }
