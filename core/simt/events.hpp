#pragma once

#include <cuvette/detail/cpu/executor.hpp>
#include <cuvette/geometry.hpp>

#include <cstdint>

namespace cuvette::detail::cpu {

/// The return address of a call from a kernel, which stands for a place in its source.
using code_site = std::uintptr_t;

// A macro, because it has to be evaluated in the function that the kernel called.
#define CUVETTE_CALL_SITE reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))

enum class access_kind : std::uint8_t {
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_update,
  atomic_exchange,
  atomic_swap  ///< compare and swap
};

struct memory_access {
  std::uintptr_t address;
  std::size_t size;
  access_kind kind;
  code_site site;
  int thread;                               ///< linear, within its block
  fence_scope scope = fence_scope::device;  ///< within which an atomic is atomic

  bool atomic() const { return kind >= access_kind::atomic_update; }
  bool reads_only() const {
    return kind == access_kind::read || kind == access_kind::volatile_read;
  }
};

/// Watches one launch of instrumented code. An exception from any member ends the launch.
class observer {
 public:
  observer() = default;
  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;
  virtual ~observer() = default;

  /// The linear index of the next block to run, given the last one, which is -1 at first.
  virtual std::int64_t next_block(std::int64_t last) { return last + 1; }

  virtual void begin_block(std::int64_t block) = 0;
  virtual void end_block() = 0;

  /// Called before the access takes place. A thread's own stack is not reported.
  virtual void access(const memory_access& access) = 0;
  virtual void misaligned(const memory_access& /*access*/) {}

  virtual void fence(fence_scope /*scope*/) {}
  virtual void suspend_thread() {}
  virtual void warp_met(int /*warp*/, unsigned /*lanes*/, warp_operation /*operation*/) {}
  virtual void reach_barrier(int /*thread*/, code_site /*site*/) {}
  virtual void release_barrier() = 0;
  virtual void exit_thread(int /*thread*/) {}
};

}  // namespace cuvette::detail::cpu
