#pragma once

#include <cuvette/detail/call_hook.cuh>
#include <cuvette/detail/entry_points.cuh>
#include <cuvette/detail/reflection.hpp>

#include <string_view>

namespace cuvette::detail {

/// The arguments of an experiment that has none.
struct no_args {};

template <class T>
constexpr bool is_gpu_only() {
  if constexpr (has_needs<T>) {
    return true;
  } else if constexpr (requires { bool{T::gpu_only}; }) {
    return T::gpu_only;
  } else {
    return false;
  }
}

template <class V>
constexpr bool is_timing_only() {
  if constexpr (requires { bool{V::timing_only}; }) {
    return V::timing_only;
  } else {
    return false;
  }
}

template <class T>
constexpr const char* given_name() {
  if constexpr (requires { &T::name; }) {
    static_assert(
        requires { static_cast<const char*>(*&T::name); },
        "cuvette: 'name' must be: static constexpr auto name = \"...\"");
    return T::name;
  } else {
    return nullptr;
  }
}

template <class E, class V>
constexpr std::int64_t items_per_thread() {
  using owner = std::conditional_t<requires { &V::items_per_thread; }, V, E>;
  if constexpr (requires { &owner::items_per_thread; }) {
    static_assert(
        requires { requires owner::items_per_thread > 0; },
        "cuvette: 'items_per_thread' must be a positive static constexpr integer");
    return owner::items_per_thread;
  } else {
    return 1;
  }
}

template <class V>
concept has_misspelt_kernel =
    requires { &V::kernal; } || requires { &V::Kernel; } || requires { &V::kernl; } || requires {
      &V::kenrel;
    } || requires { &V::kerenl; } || requires { &V::kernels; } || requires { &V::call; };

template <class V>
constexpr bool needs_own_kernel() {
  constexpr bool has_own_launch =
      blocksize_hook::in<V>() || gridsize_hook::in<V>() || shared_bytes_hook::in<V>() ||
      prepare_hook::in<V>() || requires { V::items_per_thread; } || requires { V::launch_bounds; };
  return !std::is_same_v<V, baseline> && !has_kernel<V> && !run_hook::in<V>() &&
         (!has_own_launch || has_misspelt_kernel<V>);
}

/// Erases variant V of E, whose element type is T, arguments are Args and axes are Params.
template <class E, class V, class T, class Args, class Params>
class variant_adapter {
  template <class Hook>
  using owner = std::conditional_t<Hook::template in<V>(), V, E>;

  template <class Hook>
  static constexpr bool declared = Hook::template in<owner<Hook>>();

  template <class Hook, class... Rest>
  static auto call([[maybe_unused]] void* self, const void* args, const Rest&... rest) {
    if constexpr (std::is_same_v<owner<Hook>, E>) {
      return call_hook<Hook>(*static_cast<E*>(self), *static_cast<const Args*>(args), rest...);
    } else {
      V tag{};
      return call_hook<Hook>(tag, *static_cast<const Args*>(args), rest...);
    }
  }

  template <class Hook, class Result, class... Rest>
  static constexpr bool gives =
      std::is_convertible_v<hook_result<Hook, owner<Hook>, Args, Rest...>, Result>;

  // An experiment's own `run` is its baseline's.
  static constexpr bool on_host =
      run_hook::in<V>() ||
      (std::is_same_v<V, baseline> && requires(Args args) { E::run(args, stream_view{}); });

  // So is its `call`. No other variant borrows that, since it may have specialized `f`.
  using caller = std::conditional_t<std::is_same_v<V, baseline>, E, V>;
  static constexpr bool calls = has_call<caller, T, Args> || has_bare_call<caller>;

  static void add_call(variant_entry& entry) {
    static_assert(calls,
                  "cuvette: 'call' must be: static cuvette::kernel_call call(args), or "
                  "call(args, dim3 block)");
    static_assert(
        !requires { V::launch_bounds; },
        "cuvette: 'launch_bounds' cannot change a kernel that 'call' names; write "
        "__launch_bounds__ on the kernel");
    entry.call = []([[maybe_unused]] void* self, const void* args, extent block) {
      const auto ask = [&](caller& from) {
        return static_cast<bound_kernel>(
            ask_for_call<T>(from, *static_cast<const Args*>(args), to_unsigned<dim3>(block)));
      };
      if constexpr (std::is_same_v<caller, E>) {
        return ask(*static_cast<E*>(self));
      } else {
        V tag{};
        return ask(tag);
      }
    };
  }

  static erased_kernel kernel() {
    if constexpr (std::is_same_v<Args, no_args>) {
      return erase_kernel(static_cast<void (*)()>(&f<E, V>));
    } else if constexpr (requires { typename E::element_types; }) {
      return erase_kernel(&typed_kernel<E, V, Args>);
    } else {
      return erase_kernel(static_cast<void (*)(Args)>(&f<E, V>));
    }
  }

  static void add_host_function(variant_entry& entry) {
    using host = owner<run_hook>;
    constexpr bool takes_args =
        requires(host& tag, const Args& args) { tag.run(args, stream_view{}); };
    static_assert(takes_args,
                  "cuvette: 'run' must be: static void run(args, cuvette::stream_view)");
    entry.run = [](void* self, const void* args, stream_view on) {
      call<run_hook>(self, args, on);
    };
  }

  static void add_geometry(variant_entry& entry) {
    static_assert(gives<blocksize_hook, extent>,
                  "cuvette: 'blocksize' must be a public function of () or (const args&) that "
                  "returns an integer or a dim3");
    entry.blocksize = [](void* self, const void* args) -> extent {
      return call<blocksize_hook>(self, args);
    };
    static_assert(
        std::is_integral_v<hook_result<shared_bytes_hook, owner<shared_bytes_hook>, Args, dim3>>,
        "cuvette: 'shared_bytes' must be a public function of (), (const args&) or "
        "(const args&, dim3 block) that returns an integer");
    entry.shared_bytes = [](void* self, const void* args, extent block) -> std::size_t {
      return call<shared_bytes_hook>(self, args, to_unsigned<dim3>(block));
    };
    if constexpr (declared<gridsize_hook>) {
      static_assert(gives<gridsize_hook, extent, dim3>,
                    "cuvette: 'gridsize' must be a public function of (), (const args&) or (const "
                    "args&, dim3 block) that returns an integer or a dim3");
      entry.gridsize = [](void* self, const void* args, extent block) -> extent {
        return call<gridsize_hook>(self, args, to_unsigned<dim3>(block));
      };
    } else {
      static_assert(
          !std::is_class_v<Params> || std::is_empty_v<Params> || requires { &Params::n; },
          "cuvette: the default grid covers params::n; add that member, or 'gridsize'");
    }
  }

  static void add_optional_hooks(variant_entry& entry) {
    if constexpr (declared<prepare_hook>) {
      static_assert(gives<prepare_hook, void>,
                    "cuvette: 'prepare' must be a public function: static void prepare(args)");
      entry.prepare = [](void* self, const void* args) { call<prepare_hook>(self, args); };
    }
    if constexpr (feasible_hook::in<V>()) {
      static_assert(std::is_same_v<hook_result<feasible_hook, V, Params, dim3>, bool>,
                    "cuvette: a variant's 'feasible' must be a public function of (params) or "
                    "(params, dim3 block) that returns bool");
      entry.feasible = [](const void* params, extent block) {
        V tag{};
        return call_hook<feasible_hook>(tag, *static_cast<const Params*>(params),
                                        to_unsigned<dim3>(block));
      };
    }
  }

 public:
  static variant_entry entry() {
    static_assert(has_no_misspelt_hook<V>());
    static_assert(
        !setup_hook::in<V>() && !teardown_hook::in<V>() && !repetitions_hook::in<V>() &&
            !reference_hook::in<V>() && !check_hook::in<V>() && !tolerance_hook::in<V>() &&
            !flops_hook::in<V>() && !bytes_moved_hook::in<V>(),
        "cuvette: 'setup', 'teardown', 'repetitions', 'reference', 'check', 'flops', "
        "'bytes_moved' and 'tolerance' belong to the experiment; a variant has 'prepare'");
    static_assert(!calls || !(on_host || has_kernel<caller>),
                  "cuvette: a variant has one of 'call', 'kernel' and 'run'");
    constexpr bool gpu_only = is_gpu_only<E>() || is_gpu_only<V>();
    variant_entry entry{.name = given_name<V>(),
                        .signature = type_signature<V>(),
                        .gpu_only = gpu_only,
                        .on_host = on_host,
                        .timing_only = is_timing_only<V>(),
                        .fixes_blocksize = declared<blocksize_hook>,
                        .needs_own_kernel = !calls && needs_own_kernel<V>(),
                        .items_per_thread = items_per_thread<E, V>()};
    entry.needs = find_needs<E, V>();
#if CUVETTE_GPU
    if constexpr (has_needs<E> || has_needs<V>) entry.compiled_for = loaded_architecture<E>;
#endif
    if constexpr (CUVETTE_GPU || !gpu_only) {
      add_optional_hooks(entry);
      if constexpr (on_host) {
        add_host_function(entry);
      } else if constexpr (calls || means_call<caller>) {
        add_call(entry);
        add_geometry(entry);
      } else {
        entry.kernel = kernel();
        add_geometry(entry);
      }
    }
    return entry;
  }
};

/// A struct that is itself called so may be a plain variant, from before the name had a meaning.
template <class E>
constexpr bool has_reference_variant() {
  if constexpr (requires { typename E::reference_variant; }) {
    return !std::string_view(type_signature<typename E::reference_variant>())
                .ends_with("::reference_variant]");
  } else {
    return false;
  }
}

template <class V>
inline constexpr bool is_variant_list = false;
template <class... Tags>
inline constexpr bool is_variant_list<variants<Tags...>> = true;

template <class E, class T, class Args, class Params>
struct variant_lister {
  description& to;

  template <class... Tags>
  void add_all(variants<Tags...>) const {
    (add<Tags>(), ...);
  }

  template <class V>
  void add() const {
    if constexpr (std::is_base_of_v<family_base, V>) {
      constant_entry chosen[V::axis_count + 1]{};
      expand<V>(chosen, value_list<>{}, typename V::axes{});
    } else {
      add_variant(to, variant_adapter<E, V, T, Args, Params>::entry(), {});
    }
  }

  /// It becomes a variant too, if it is not listed.
  template <class V>
  void add_reference() const {
    if constexpr (!std::is_class_v<V> || std::is_same_v<V, E> || is_variant_list<V> ||
                  std::is_base_of_v<family_base, V>) {
      static_assert(never<V>,
                    "cuvette: 'reference_variant' must be one variant's tag, or cuvette::baseline");
    } else if constexpr (is_timing_only<V>()) {
      static_assert(never<V>, "cuvette: a 'timing_only' variant cannot be the reference");
    } else if (!set_reference_variant(to, type_signature<V>())) {
      add<V>();
      set_reference_variant(to, type_signature<V>());
    }
  }

  template <class Family, auto... Chosen>
  void expand([[maybe_unused]] constant_entry* chosen, value_list<Chosen...> values,
              types<>) const {
    using member = std::remove_pointer_t<decltype(Family::member(values))>;
    if constexpr (!std::is_void_v<member>) {
      add_variant(to, variant_adapter<E, member, T, Args, Params>::entry(),
                  {chosen, sizeof...(Chosen)});
    }
  }

  template <class Family, auto... Chosen, class Axis, class... Rest>
  void expand(constant_entry* chosen, value_list<Chosen...> so_far, types<Axis, Rest...>) const {
    chosen[sizeof...(Chosen)].name = Axis::name.text;
    branch<Family>(chosen, so_far, typename Axis::values{}, types<Rest...>{});
  }

  template <class Family, auto... Chosen, auto... Values, class Rest>
  void branch(constant_entry* chosen, value_list<Chosen...>, value_list<Values...>,
              Rest rest) const {
    ((chosen[sizeof...(Chosen)].value = static_cast<std::int64_t>(Values),
      expand<Family>(chosen, value_list<Chosen..., Values>{}, rest)),
     ...);
  }
};

}  // namespace cuvette::detail
