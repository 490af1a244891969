#pragma once

#include <cuvette/kernel.cuh>
#include <cuvette/kernel_call.hpp>

// Finds the hook `call`. Experiments older than the hook may have helpers of that name, so only one
// that returns a `kernel_call` counts, and the braces keep a generic one from being instantiated.
namespace cuvette::detail {

/// Stands for the element type of an experiment that lists none.
struct untyped {};

// With the block as a pack, nvcc 12.0 would find that every `call` takes one.
template <class Owner, class Args>
concept has_plain_call = requires(Owner& owner, const Args& args) {
  requires std::is_same_v<decltype(owner.call({args})), kernel_call>;
};

template <class Owner, class Args>
concept has_plain_block_call = requires(Owner& owner, const Args& args, dim3 block) {
  requires std::is_same_v<decltype(owner.call({args}, block)), kernel_call>;
};

template <class Owner, class T, class Args>
concept has_typed_call = !std::is_same_v<T, untyped> && requires(Owner& owner, const Args& args) {
  requires std::is_same_v<decltype(owner.template call<T>({args})), kernel_call>;
};

template <class Owner, class T, class Args>
concept has_typed_block_call =
    !std::is_same_v<T, untyped> && requires(Owner& owner, const Args& args, dim3 block) {
      requires std::is_same_v<decltype(owner.template call<T>({args}, block)), kernel_call>;
    };

template <class Owner, class T, class Args>
concept has_call = has_plain_call<Owner, Args> || has_plain_block_call<Owner, Args> ||
                   has_typed_call<Owner, T, Args> || has_typed_block_call<Owner, T, Args>;

template <class... Params>
void gives_kernel_call(kernel_call (*)(Params...));
template <class Owner, class... Params>
void gives_kernel_call(kernel_call (Owner::*)(Params...));
template <class Owner, class... Params>
void gives_kernel_call(kernel_call (Owner::*)(Params...) const);

/// Whatever it takes.
template <class Owner>
concept means_call = requires { gives_kernel_call(&Owner::call); };

/// As an experiment without `args` has it.
template <class Owner>
concept has_bare_call = means_call<Owner> && requires(Owner& owner) { owner.call(); };

template <class T, class Owner, class Args>
kernel_call ask_for_call(Owner& owner, [[maybe_unused]] const Args& args,
                         [[maybe_unused]] dim3 block) {
  if constexpr (has_plain_block_call<Owner, Args>) {
    return owner.call({args}, block);
  } else if constexpr (has_plain_call<Owner, Args>) {
    return owner.call({args});
  } else if constexpr (has_typed_block_call<Owner, T, Args>) {
    return owner.template call<T>({args}, block);
  } else if constexpr (has_typed_call<Owner, T, Args>) {
    return owner.template call<T>({args});
  } else {
    return owner.call();
  }
}

}  // namespace cuvette::detail
