#pragma once

#include <cuvette/geometry.hpp>
#include <cuvette/stream.hpp>

#include <cstddef>
#include <utility>

namespace cuvette::detail {

/// A kernel of any signature. Its arguments travel as an array of pointers.
struct erased_kernel {
  const void* function = nullptr;
  void (*call)(const void* function, void** arguments) = nullptr;  ///< runs one CPU thread
};

template <class Indices, class... Params>
struct kernel_caller;

template <std::size_t... I, class... Params>
struct kernel_caller<std::index_sequence<I...>, Params...> {
#ifdef __SANITIZE_THREAD__
  __attribute__((no_sanitize("thread")))  // fetching its arguments is not the kernel's doing
#endif
  static void
  call(const void* function, [[maybe_unused]] void** arguments) {
    reinterpret_cast<void (*)(Params...)>(const_cast<void*>(function))(
        *static_cast<Params*>(arguments[I])...);
  }
};

template <class... Params>
erased_kernel erase_kernel(void (*function)(Params...)) {
  return {reinterpret_cast<const void*>(function),
          kernel_caller<std::index_sequence_for<Params...>, Params...>::call};
}

/// For `dim3`, which host-compiled code cannot name.
template <class Sides>
Sides to_unsigned(extent size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}

/// These throw `usage_error`, `error` and `device_error`. Templates call them to do without
/// <string> and <stdexcept>.
[[noreturn]] void refuse(const char* message);
[[noreturn]] void fail(const char* message);
[[noreturn]] void fail_on_device(const char* message, int status);

// A program links exactly one implementation of these: `core/cuda` or `core/cpu`.
namespace backend {

/// Aligned to 256 bytes. Throws `launch_error` if it does not fit.
void* allocate(std::size_t bytes);
void release(void* address) noexcept;

/// In any direction. Host memory may be read or reused only after the stream is synchronized.
void copy(void* to, const void* from, std::size_t bytes, stream_view on);
void set_bytes(void* to, unsigned char value, std::size_t bytes, stream_view on);

/// Throws `launch_error`, naming the limit, for a geometry that the device or kernel cannot take.
void launch(const erased_kernel& kernel, const geometry& shape, void** arguments, stream_view on);

}  // namespace backend
}  // namespace cuvette::detail
