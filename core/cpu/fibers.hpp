#pragma once

#include <boost/context/fiber.hpp>

#include <cstdint>
#include <vector>

#include "base/pages.hpp"

namespace cuvette::detail::cpu {

/// A fiber for each thread that a block can have, made on demand and kept for later blocks.
class fiber_pool {
 public:
  /// Every fiber calls `body` each time that it is taken.
  explicit fiber_pool(void (*body)());
  fiber_pool(const fiber_pool&) = delete;
  fiber_pool& operator=(const fiber_pool&) = delete;
  ~fiber_pool() = default;

  /// Runs `body` on an idle fiber, until it returns or suspends.
  void start();
  void resume(int fiber);

  /// These two are called on a fiber.
  int current() const { return current_; }
  void suspend();

  /// Forgets all fibers where they stand. Kernels own nothing, and cannot be unwound: the compiler
  /// takes the checker's hooks for calls that never throw.
  void abandon();

  bool owns(std::uintptr_t address) const {
    return address - reinterpret_cast<std::uintptr_t>(stacks_.data()) < most * stack_bytes;
  }

 private:
  static constexpr std::size_t most = 1024;
  static constexpr std::size_t stack_bytes = std::size_t{640} * 1024;  // CUDA allows 512 KiB

  /// Never destroys its fiber, which would unwind it.
  union slot {
    slot() : fiber() {}
    ~slot() {}  // NOLINT(modernize-use-equals-default): that would be deleted
    boost::context::fiber fiber;
  };

  int create();

  void (*body_)();
  base::pages stacks_{most * stack_bytes};
  std::vector<slot> fibers_{most};
  slot scheduler_;
  std::vector<int> idle_;
  int created_ = 0;
  int current_ = 0;
};

}  // namespace cuvette::detail::cpu
