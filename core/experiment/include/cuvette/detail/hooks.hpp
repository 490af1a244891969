#pragma once

#include <cuvette/detail/description.hpp>

// Finds out which hooks an experiment or a variant declares, and calls them.
namespace cuvette::detail {

struct default_hooks {
  // NOLINTBEGIN(readability-convert-member-functions-to-static): `inherited` needs members
  void setup() {}
  void teardown() {}
  int repetitions() const { return 1; }
  int blocksize() const { return requested_blocksize(); }
  std::size_t shared_bytes() const { return 0; }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

template <class Member>
std::true_type inherited(Member default_hooks::*);

// A name that T declares in any form, even private or overloaded, is ambiguous in `probe<T>`. So a
// hook with a wrong signature is noticed, rather than passed over.
#define CUVETTE_HOOK(hook)                                                       \
  struct hook##_hook {                                                           \
    struct marker {                                                              \
      int hook;                                                                  \
    };                                                                           \
    template <class T>                                                           \
    struct probe : T, marker {};                                                 \
    template <class T>                                                           \
    static constexpr bool in() {                                                 \
      if constexpr (requires { inherited(&T::hook); }) {                         \
        return false;                                                            \
      } else if constexpr (std::is_final_v<T>) {                                 \
        return requires { &T::hook; };                                           \
      } else {                                                                   \
        return !requires { &probe<T>::hook; };                                   \
      }                                                                          \
    }                                                                            \
    template <class T, class... Args>                                            \
    static auto call(T& owner, Args&... args) -> decltype(owner.hook(args...)) { \
      return owner.hook(args...);                                                \
    }                                                                            \
  };

CUVETTE_HOOK(arguments)
CUVETTE_HOOK(setup)
CUVETTE_HOOK(teardown)
CUVETTE_HOOK(reference)
CUVETTE_HOOK(check)
CUVETTE_HOOK(repetitions)
CUVETTE_HOOK(tolerance)
CUVETTE_HOOK(flops)
CUVETTE_HOOK(bytes_moved)
CUVETTE_HOOK(feasible)
CUVETTE_HOOK(blocksize)
CUVETTE_HOOK(gridsize)
CUVETTE_HOOK(shared_bytes)
CUVETTE_HOOK(prepare)
CUVETTE_HOOK(run)
CUVETTE_HOOK(kernel)

#undef CUVETTE_HOOK

struct no_fitting_form {};

/// Calls a hook with as many of the arguments, from the first, as it takes.
template <class Hook, class T>
auto call_hook(T& owner) {
  if constexpr (requires { Hook::call(owner); }) {
    return Hook::call(owner);
  } else {
    return no_fitting_form{};
  }
}

template <class Hook, class T, class A>
auto call_hook(T& owner, const A& first) {
  if constexpr (requires { Hook::call(owner, first); }) {
    return Hook::call(owner, first);
  } else {
    return call_hook<Hook>(owner);
  }
}

template <class Hook, class T, class A, class B>
auto call_hook(T& owner, const A& first, const B& second) {
  if constexpr (requires { Hook::call(owner, first, second); }) {
    return Hook::call(owner, first, second);
  } else {
    return call_hook<Hook>(owner, first);
  }
}

template <class Hook, class T, class... Args>
using hook_result = decltype(call_hook<Hook>(std::declval<T&>(), std::declval<const Args&>()...));

/// A near miss is harmless beside the real name: it may be a constant that the hook returns.
template <class T>
constexpr bool has_no_misspelt_hook() {
#define CUVETTE_NEAR_MISS(wrong, right, declared) \
  static_assert(                                  \
      !requires { &T::wrong; } || (declared),     \
      "cuvette: '" #wrong "' is not a hook; did you mean '" #right "'?");
#define CUVETTE_NEAR_HOOK(wrong, right) CUVETTE_NEAR_MISS(wrong, right, right##_hook::in<T>())
#define CUVETTE_NEAR_VALUE(wrong, right) CUVETTE_NEAR_MISS(wrong, right, requires { T::right; })
  CUVETTE_NEAR_HOOK(block_size, blocksize)
  CUVETTE_NEAR_HOOK(blockSize, blocksize)
  CUVETTE_NEAR_HOOK(BlockSize, blocksize)
  CUVETTE_NEAR_HOOK(block_dim, blocksize)
  CUVETTE_NEAR_HOOK(grid_size, gridsize)
  CUVETTE_NEAR_HOOK(gridSize, gridsize)
  CUVETTE_NEAR_HOOK(GridSize, gridsize)
  CUVETTE_NEAR_HOOK(grid_dim, gridsize)
  CUVETTE_NEAR_HOOK(sharedbytes, shared_bytes)
  CUVETTE_NEAR_HOOK(sharedBytes, shared_bytes)
  CUVETTE_NEAR_HOOK(shared_memory, shared_bytes)
  CUVETTE_NEAR_HOOK(shared_mem, shared_bytes)
  CUVETTE_NEAR_HOOK(set_up, setup)
  CUVETTE_NEAR_HOOK(setUp, setup)
  CUVETTE_NEAR_HOOK(SetUp, setup)
  CUVETTE_NEAR_HOOK(tear_down, teardown)
  CUVETTE_NEAR_HOOK(tearDown, teardown)
  CUVETTE_NEAR_HOOK(TearDown, teardown)
  CUVETTE_NEAR_HOOK(repetition, repetitions)
  CUVETTE_NEAR_HOOK(repititions, repetitions)
  CUVETTE_NEAR_HOOK(repeats, repetitions)
  CUVETTE_NEAR_HOOK(references, reference)
  CUVETTE_NEAR_HOOK(refrence, reference)
  CUVETTE_NEAR_HOOK(referance, reference)
  CUVETTE_NEAR_HOOK(Reference, reference)
  CUVETTE_NEAR_HOOK(host_reference, reference)
  CUVETTE_NEAR_HOOK(verify, check)
  CUVETTE_NEAR_HOOK(tolerances, tolerance)
  CUVETTE_NEAR_HOOK(flop, flops)
  CUVETTE_NEAR_VALUE(itemsPerThread, items_per_thread)
  CUVETTE_NEAR_VALUE(item_per_thread, items_per_thread)
  CUVETTE_NEAR_VALUE(items_per_threads, items_per_thread)
  CUVETTE_NEAR_VALUE(gpuonly, gpu_only)
#undef CUVETTE_NEAR_VALUE
#undef CUVETTE_NEAR_HOOK
#undef CUVETTE_NEAR_MISS
  return true;
}

}  // namespace cuvette::detail
