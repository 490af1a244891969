#pragma once

#include <cuvette/detail/cpu/vector_types.hpp>

// The checker tells call sites apart by address, which needs everything inlined, as nvcc does.
#ifdef __SANITIZE_THREAD__
#define __global__ __attribute__((flatten))
#else
#define __global__
#endif

#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

// One block runs at a time, so one copy will do. Unlike `static`, this combines with `extern`. The
// model marks such an undefined array for `cuvette-as`, which points it at the block's dynamic
// shared memory, and leaves any other `extern thread_local` alone.
#if defined(__PIC__) && !defined(__PIE__)
#define __shared__ thread_local __attribute__((tls_model("local-dynamic")))
#else
#define __shared__ thread_local __attribute__((tls_model("local-exec")))
#endif

// The bound becomes that many no-ops ahead of the function, never executed, which a launch counts.
#if defined(__clang__)
#define __launch_bounds__(...)
#else
#define __launch_bounds__(...)                                                         \
  __attribute__((patchable_function_entry(cuvette::detail::cpu::first_of(__VA_ARGS__), \
                                          cuvette::detail::cpu::first_of(__VA_ARGS__))))
#endif

namespace cuvette::detail::cpu {
constexpr int first_of(int threads, int /*blocks*/ = 0, int /*cluster*/ = 0) { return threads; }
}  // namespace cuvette::detail::cpu

// The executor writes these under the same symbols. To a kernel's thread they never change, and
// `const` keeps their reads out of the checker's way.
extern const uint3 threadIdx asm("cuvette_thread_index");
extern const uint3 blockIdx asm("cuvette_block_index");
extern const dim3 blockDim asm("cuvette_block_size");
extern const dim3 gridDim asm("cuvette_grid_size");
inline constexpr int warpSize = 32;
