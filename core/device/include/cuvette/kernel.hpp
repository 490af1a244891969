#pragma once

#include <cuvette/detail/kernel_arguments.hpp>

namespace cuvette {

template <class Signature, std::size_t Bound = 0>
class kernel;

/// A `__global__` function with its geometry and its first `Bound` arguments, as a value that
/// host-compiled code can hold and launch. A launch allocates nothing.
template <class... Params, std::size_t Bound>
class kernel<void(Params...), Bound> {
  static_assert((std::is_trivially_copyable_v<Params> && ...),
                "cuvette: a kernel's parameters must be trivially copyable, to reach the device: "
                "take a span or a view, not an owner or a reference");

 public:
  explicit kernel(void (*function)(Params...))
    requires(Bound == 0)
      : function_(detail::erase_kernel(function)) {}

  /// Without a call to `grid`, a field indexing among the arguments sets it; else it is one block.
  kernel& grid(extent blocks) {
    plan_.shape.grid = blocks;
    plan_.has_grid = true;
    return *this;
  }

  kernel& block(extent threads) {
    plan_.shape.block = threads;
    plan_.has_block = true;
    return *this;
  }

  /// Dynamic shared memory. More than 48 KiB needs no further step.
  kernel& shared_bytes(std::size_t bytes) {
    plan_.shape.shared_bytes = bytes;
    return *this;
  }

  kernel& configure(const geometry& shape) {
    return grid(shape.grid).block(shape.block).shared_bytes(shape.shared_bytes);
  }

  /// Returns a copy with its next parameter bound. The type counts the bound arguments, which is
  /// what lets the compiler check each of them.
  template <class Arg>
  [[nodiscard("add_param returns the bound kernel")]] auto add_param(Arg&& argument) const {
    static_assert(Bound < sizeof...(Params), "cuvette: too many arguments for this kernel");
    kernel<void(Params...), Bound + 1> next(*this);
    if constexpr (Bound < sizeof...(Params)) {
      detail::bind<Bound>(next.arguments_, next.plan_, std::forward<Arg>(argument));
    }
    return next;
  }

  /// Queues a launch on a stream, with the arguments that are not bound yet.
  template <class... Args>
  void launch(stream_view on, Args&&... remaining) const {
    static_assert(Bound + sizeof...(Args) <= sizeof...(Params),
                  "cuvette: too many arguments for this kernel");
    static_assert(Bound + sizeof...(Args) >= sizeof...(Params),
                  "cuvette: too few arguments for this kernel");
    if constexpr (Bound + sizeof...(Args) == sizeof...(Params)) {
      auto arguments = arguments_;
      auto plan = plan_;
      detail::bind_all<Bound>(arguments, plan, std::index_sequence_for<Args...>{},
                              std::forward<Args>(remaining)...);
      detail::launch_bound(function_, plan, arguments, on);
    }
  }

  /// `kernel(stream, args…)` or, on the default stream, `kernel(args…)`.
  template <class... Args>
  void operator()(Args&&... args) const {
    if constexpr (detail::starts_with_stream<Args...>) {
      launch(std::forward<Args>(args)...);
    } else {
      launch(stream_view{}, std::forward<Args>(args)...);
    }
  }

 private:
  template <class, std::size_t>
  friend class kernel;

  template <std::size_t Fewer>
  explicit kernel(const kernel<void(Params...), Fewer>& other)
      : function_(other.function_), plan_(other.plan_), arguments_(other.arguments_) {}

  detail::erased_kernel function_;
  detail::launch_plan plan_;
  detail::argument_pack<std::index_sequence_for<Params...>, Params...> arguments_{};
};

template <class... Params>
kernel<void(Params...)> make_kernel(void (*function)(Params...)) {
  return kernel<void(Params...)>(function);
}

/// Queues one launch: `launch(scale, {.grid = blocks, .block = 256}, stream, x, 2.0f)`.
template <class... Params, class... Args>
void launch(void (*function)(Params...), const geometry& shape, Args&&... stream_and_arguments) {
  make_kernel(function).configure(shape)(std::forward<Args>(stream_and_arguments)...);
}

}  // namespace cuvette
