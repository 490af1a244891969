#include <cuvette/error.hpp>
#include <cuvette/stream.hpp>

#include <array>
#include <cstring>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cuda/status.hpp"

namespace cuvette::detail::backend {
namespace {

using cuda::check;

void release_pinned(void* address) noexcept { cuda::ignore(cudaFreeHost(address)); }

/// The driver copies pageable memory through a pinned buffer on one core. This does so on all of
/// them, while the other of two buffers is on the bus.
struct staging_buffer {
  static constexpr std::size_t bytes = std::size_t{16} << 20;

  staging_buffer() {
    void* address = nullptr;
    check(cudaMallocHost(&address, bytes));
    memory = handle<void*, release_pinned>(address);
  }

  handle<void*, release_pinned> memory;
  stream queue;
};

staging_buffer& staging_for(std::size_t offset) {
  static std::array<staging_buffer, 2> buffers;
  return buffers[offset / staging_buffer::bytes % 2];
}

void parallel_copy(void* to, const void* from, std::size_t bytes) {
  base::parallel_for(ceil_div(bytes, 4), [&](std::size_t begin, std::size_t end) {
    std::memcpy(static_cast<char*>(to) + 4 * begin, static_cast<const char*>(from) + 4 * begin,
                std::min(4 * end, bytes) - 4 * begin);
  });
}

constexpr std::size_t worth_staging = 4 * staging_buffer::bytes;

}  // namespace

void* allocate(std::size_t bytes) {
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw launch_error(fmt::format("{} do not fit in device memory, of which {} are free",
                                   base::format_bytes(static_cast<double>(bytes)),
                                   base::format_bytes(static_cast<double>(free_memory()))));
  }
  check(status);
  return address;
}

void release(void* address) noexcept { cuda::ignore(cudaFree(address)); }

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

void label(const void* /*allocation*/, const char* /*name*/, std::size_t /*element_size*/,
           bool /*is_input*/) {}

void* host_view(void* /*allocation*/) { return nullptr; }

void copy(void* to, const void* from, std::size_t bytes, stream_view on) {
  if (bytes != 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, on));
}

void set_bytes(void* to, unsigned char value, std::size_t bytes, stream_view on) {
  if (bytes != 0) check(cudaMemsetAsync(to, value, bytes, on));
}

void upload(void* to, const void* from, std::size_t bytes) {
  synchronize();
  if (bytes < worth_staging) {
    copy(to, from, bytes, {});
  } else {
    for (std::size_t offset = 0; offset < bytes; offset += staging_buffer::bytes) {
      const staging_buffer& stage = staging_for(offset);
      const std::size_t size = std::min(staging_buffer::bytes, bytes - offset);
      stage.queue.synchronize();
      parallel_copy(stage.memory.get(), static_cast<const char*>(from) + offset, size);
      copy(static_cast<char*>(to) + offset, stage.memory.get(), size, stage.queue);
    }
  }
  synchronize();
}

void download(void* to, const void* from, std::size_t bytes) {
  synchronize();
  if (bytes < worth_staging) {
    copy(to, from, bytes, {});
    synchronize();
    return;
  }
  const auto size_at = [&](std::size_t offset) {
    return std::min(staging_buffer::bytes, bytes - offset);
  };
  const auto fetch = [&](std::size_t offset) {
    if (offset >= bytes) return;
    const staging_buffer& stage = staging_for(offset);
    copy(stage.memory.get(), static_cast<const char*>(from) + offset, size_at(offset), stage.queue);
  };
  fetch(0);
  for (std::size_t offset = 0; offset < bytes; offset += staging_buffer::bytes) {
    fetch(offset + staging_buffer::bytes);
    const staging_buffer& stage = staging_for(offset);
    stage.queue.synchronize();
    parallel_copy(static_cast<char*>(to) + offset, stage.memory.get(), size_at(offset));
  }
}

}  // namespace cuvette::detail::backend
