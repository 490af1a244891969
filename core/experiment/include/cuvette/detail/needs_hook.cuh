#pragma once

#include <cuvette/architecture.hpp>
#include <cuvette/kernel.cuh>

// Finds the hook `needs`. Experiments older than the hook may have members of that name, so only
// one that is an `architecture` counts.
namespace cuvette::detail {

template <class T>
concept has_needs = std::is_same_v<std::remove_cv_t<decltype(T::needs)>, architecture>;

template <class E, class V>
constexpr architecture find_needs() {
  using owner = std::conditional_t<has_needs<V>, V, E>;
  if constexpr (!has_needs<owner>) {
    return {};
  } else if constexpr (requires { typename std::integral_constant<int, owner::needs.number>; }) {
    return owner::needs;
  } else {
    static_assert(never<owner>,
                  "cuvette: 'needs' must be: static constexpr cuvette::architecture needs{\"80\"}");
    return {};
  }
}

/// Of this pass of the compiler.
#if !defined(__CUDA_ARCH__)
constexpr architecture target_architecture{};
#elif defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM90_ALL) ||    \
    defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) || \
    defined(__CUDA_ARCH_FEAT_SM120_ALL)
constexpr architecture target_architecture{__CUDA_ARCH__ / 10, 'a'};
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
constexpr architecture target_architecture{__CUDA_ARCH__ / 10, 'f'};
#else
constexpr architecture target_architecture{__CUDA_ARCH__ / 10, 0};
#endif

template <class E, class V>
constexpr bool target_meets_needs = target_architecture.offers(find_needs<E, V>());

#if CUVETTE_GPU
/// Each of a file's images holds its own value, so this tells which one the driver has chosen. The
/// host's macros cannot: they do not tell 90 from 90a.
template <class E>
__device__ architecture image_architecture = target_architecture;

/// None, if no image of the file runs on this device.
template <class E>
architecture loaded_architecture() {
  architecture found;
  if (cudaMemcpyFromSymbol(&found, image_architecture<E>, sizeof found) != cudaSuccess)
    cudaGetLastError();  // or the next launch would be blamed for it
  return found;
}
#endif

}  // namespace cuvette::detail
