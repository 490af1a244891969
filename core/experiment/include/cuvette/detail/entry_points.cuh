#pragma once

#include <cuvette/detail/hooks.hpp>
#include <cuvette/detail/needs_hook.cuh>
#include <cuvette/kernel.cuh>

namespace cuvette::detail {

template <class E, class V>
constexpr launch_bounds find_bounds() {
  if constexpr (requires { launch_bounds{V::launch_bounds}; }) {
    return launch_bounds{V::launch_bounds};
  } else if constexpr (!kernel_hook::in<V>() && requires { launch_bounds{E::launch_bounds}; }) {
    return launch_bounds{E::launch_bounds};
  } else {
    return {};  // zeros set no bound
  }
}

template <class E, class V>
inline constexpr int max_threads = find_bounds<E, V>().max_threads;
template <class E, class V>
inline constexpr int min_blocks = find_bounds<E, V>().min_blocks;
template <class T>
inline constexpr bool has_kernel = kernel_hook::in<T>();

// Written out in the function below, this crashes nvcc 12.0.
template <class Owner, class... Args>
concept kernel_takes = requires(Args&... args) { Owner::kernel(args...); };

/// Nothing in the language tells a specialized `f` from the general one. This is in the program's
/// symbols only if the general one was compiled for a variant without a kernel.
template <class E, class V>
__attribute__((used)) __device__ char borrowed_kernel;

template <class E, class V, class... Args>
__device__ __forceinline__ void call_kernel_member(Args&... args) {
  if constexpr (!has_kernel<V> && !std::is_same_v<V, baseline>) {
    [[maybe_unused]] const char& mark = borrowed_kernel<E, V>;
  }
  using owner = std::conditional_t<has_kernel<V>, V, E>;
  if constexpr (kernel_takes<owner, Args...>) {
    // So instructions that this architecture lacks never reach its assembler.
    if constexpr (target_meets_needs<E, V>) owner::kernel(args...);
  } else if constexpr (has_kernel<owner>) {
    static_assert(never<E, V>, "cuvette: 'kernel' must be: static __device__ void kernel(args)");
  } else if constexpr (std::is_same_v<V, baseline>) {
    static_assert(
        never<E, V>,
        "cuvette: the experiment E has no kernel of its own, to be its variant "
        "'baseline'. Write 'template <> __global__ void f<E>(E::args a) {...}', or give E "
        "a 'static __device__ void kernel(args)' or a 'static cuvette::kernel_call "
        "call(args)'");
  } else {
    static_assert(never<E, V>,
                  "cuvette: variant V of experiment E has no kernel. Write 'template <> __global__ "
                  "void f<E, V>(E::args a) {...}', or give V a 'static "
                  "__device__ void kernel(args)', a 'static cuvette::kernel_call call(args)' or a "
                  "'static void run(args, stream_view)'");
  }
}

template <class E, class V, class Args>
__global__ void __launch_bounds__((max_threads<E, V>), (min_blocks<E, V>)) typed_kernel(Args args) {
  call_kernel_member<E, V>(args);
}

}  // namespace cuvette::detail

// These are global because an explicit specialization must stand in its template's namespace.

/// The kernel of variant V of an experiment E that has `args`.
template <class E, class V = cuvette::baseline>
__global__ void __launch_bounds__((cuvette::detail::max_threads<E, V>),
                                  (cuvette::detail::min_blocks<E, V>)) f(typename E::args args) {
  cuvette::detail::call_kernel_member<E, V>(args);
}

/// The kernel of variant V of an experiment E without `args`.
template <class E, class V = cuvette::baseline>
__global__ void __launch_bounds__((cuvette::detail::max_threads<E, V>),
                                  (cuvette::detail::min_blocks<E, V>)) f() {
  cuvette::detail::call_kernel_member<E, V>();
}
