#pragma once

#include <cuvette/detail/erased_kernel.hpp>
#include <cuvette/detail/function_ref.hpp>

#include <cstddef>
#include <cstdint>

struct CUstream_st;  // NOLINT(readability-identifier-naming): what `cudaStream_t` points to

// Only declared, since every experiment's file parses this header.
namespace cuvette {
class stream_view;
struct device_properties;
namespace detail {
struct texture_description;
}  // namespace detail
}  // namespace cuvette

// All that a backend implements. A program links exactly one: `core/cuda`, `core/ptx` or
// `core/cpu`.
namespace cuvette::detail::backend {

enum class target : std::uint8_t;
struct identity;
struct kernel_resources;
class timer;

// The device.

target current_target();
const device_properties& properties();

/// Also opens the device, so that a busy or broken one shows now.
identity identify();

// Memory.

/// Aligned to 256 bytes. Throws `launch_error` if it does not fit.
void* allocate(std::size_t bytes);
void release(void* address) noexcept;
std::size_t free_memory();

/// Names an allocation for the checker's messages.
void label(const void* allocation, const char* name, std::size_t element_size,
           bool is_input = false);

/// Where the host can reach the bytes of an emulated device; null on a GPU.
void* host_view(void* allocation);

/// In any direction. Host memory may be read or reused only after the stream is synchronized.
void copy(void* to, const void* from, std::size_t bytes, stream_view on);
void set_bytes(void* to, unsigned char value, std::size_t bytes, stream_view on);

/// Copies a large array between device and pageable memory, and waits.
void upload(void* to, const void* from, std::size_t bytes);
void download(void* to, const void* from, std::size_t bytes);

/// Repeats eight bytes over memory that is aligned to eight.
void fill_pattern(void* to, std::uint64_t pattern, std::size_t bytes, stream_view on);

/// What `host_checksum` gives for the same bytes. The memory must be aligned to 16.
std::uint64_t checksum(const void* address, std::size_t bytes, stream_view on);

/// Returns a `cudaTextureObject_t` or, on the CPU, the address of the texels. It is never 0.
std::uint64_t create_texture(const texture_description& texture, const void* texels);
void destroy_texture(std::uint64_t object) noexcept;

// Streams.

CUstream_st* create_stream();
void destroy_stream(CUstream_st* handle) noexcept;
void synchronize(stream_view on);
void synchronize();

// Kernels.

/// Throws `launch_error`, naming the limit, for a geometry that the device or kernel cannot take.
void launch(const erased_kernel& kernel, const geometry& shape, void** arguments, stream_view on);

/// Throws if a launch made behind Cuvette's back, with `<<<>>>`, was refused.
void check_foreign_launches();

/// Also loads the kernel, which CUDA would otherwise do during its first launch.
kernel_resources inspect(const erased_kernel& kernel);

/// The share of a multiprocessor's threads that such blocks can fill; 0 if unknown.
double occupancy(const erased_kernel& kernel, const geometry& shape);

// Measuring.

timer& device_timer();

/// Runs `work` inside a named range that a profiler can select.
void in_profiler_range(const char* name, function_ref<void()> work);

}  // namespace cuvette::detail::backend
