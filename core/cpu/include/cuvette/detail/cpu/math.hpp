#pragma once

#include <math.h>    // NOLINT(modernize-deprecated-headers): CUDA has the overloads globally
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <limits>
#include <type_traits>

// What CUDA adds to the C library. The fast forms are exact here, and approximate on a GPU.

namespace cuvette::detail::cpu {

inline constexpr double pi = 3.14159265358979323846;

/// CUDA's conversions saturate, where a cast is undefined. NaN gives zero between 32 bits and 32,
/// and otherwise the highest bit alone.
template <class Integer, class Real>
Integer saturate(double x) {
  using limits = std::numeric_limits<Integer>;
  if (isnan(x))
    return sizeof(Real) + sizeof(Integer) == 8
               ? 0
               : static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
  if (x >= static_cast<double>(limits::max())) return limits::max();
  return x <= static_cast<double>(limits::min()) ? limits::min() : static_cast<Integer>(x);
}

/// sin(πx), exact where that is 0 or ±1.
inline double sine_of_half_turns(double x) {
  const double rest = remainder(x, 2);
  if (rest == trunc(rest)) return copysign(0.0, x);
  return sin(pi * (fabs(rest) > 0.5 ? copysign(1.0, rest) - rest : rest));
}

}  // namespace cuvette::detail::cpu

template <class A, class B>
  requires(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>)
auto min(A a, B b) {
  using T = decltype(a + b);
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(fmin(static_cast<T>(a), static_cast<T>(b)));
  } else {
    return static_cast<T>(b) < static_cast<T>(a) ? static_cast<T>(b) : static_cast<T>(a);
  }
}

template <class A, class B>
  requires(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>)
auto max(A a, B b) {
  using T = decltype(a + b);
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(fmax(static_cast<T>(a), static_cast<T>(b)));
  } else {
    return static_cast<T>(a) < static_cast<T>(b) ? static_cast<T>(b) : static_cast<T>(a);
  }
}

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

// The C library declares these names for its own use, without always exporting them.
#define __expf(x) expf(x)
#define __exp10f(x) exp10f(x)
#define __logf(x) logf(x)
#define __log2f(x) log2f(x)
#define __log10f(x) log10f(x)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __tanf(x) tanf(x)
#define __tanhf(x) tanhf(x)
#define __powf(x, y) exp2f((y) * log2f(x))  // NaN for a negative base, as on a GPU
#define __sincosf(x, sine, cosine) sincosf(x, sine, cosine)

// Version 2.41 of the GNU C library brought the first four, and 2.42 the next two.
#if !__GLIBC_PREREQ(2, 41)
inline double sinpi(double x) { return cuvette::detail::cpu::sine_of_half_turns(x); }
inline double cospi(double x) { return sinpi(0.5 - fabs(remainder(x, 2))) + 0.0; }
inline float sinpif(float x) { return static_cast<float>(sinpi(x)); }
inline float cospif(float x) { return static_cast<float>(cospi(x)); }
#endif
#if !__GLIBC_PREREQ(2, 42)
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
#endif

inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
inline float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
inline float normcdff(float x) { return erfcf(-x / sqrtf(2)) / 2; }
inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) {
  return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return static_cast<float>(1 / sqrt(double{x})); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline double __drcp_rn(double x) { return 1 / x; }
inline double __dsqrt_rn(double x) { return sqrt(x); }

inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }
inline float __ll2float_rn(long long x) { return static_cast<float>(x); }
inline float __double2float_rn(double x) { return static_cast<float>(x); }
inline double __int2double_rn(int x) { return x; }

#define CUVETTE_TO_INTEGER(name, Integer, Real)                     \
  inline Integer name##_rn(double x) {                              \
    return cuvette::detail::cpu::saturate<Integer, Real>(rint(x));  \
  }                                                                 \
  inline Integer name##_rz(double x) {                              \
    return cuvette::detail::cpu::saturate<Integer, Real>(trunc(x)); \
  }                                                                 \
  inline Integer name##_ru(double x) {                              \
    return cuvette::detail::cpu::saturate<Integer, Real>(ceil(x));  \
  }                                                                 \
  inline Integer name##_rd(double x) {                              \
    return cuvette::detail::cpu::saturate<Integer, Real>(floor(x)); \
  }

CUVETTE_TO_INTEGER(__float2int, int, float)
CUVETTE_TO_INTEGER(__float2uint, unsigned, float)
CUVETTE_TO_INTEGER(__float2ll, long long, float)
CUVETTE_TO_INTEGER(__double2int, int, double)
CUVETTE_TO_INTEGER(__double2uint, unsigned, double)
CUVETTE_TO_INTEGER(__double2ll, long long, double)

#undef CUVETTE_TO_INTEGER
