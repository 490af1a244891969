#include "cpu/fibers.hpp"

#include <cuvette/error.hpp>

#include <sys/mman.h>

#include "base/files.hpp"

namespace cuvette::detail::cpu {
namespace {

namespace context = boost::context;

struct borrowed_stack {
  context::stack_context stack;

  context::stack_context allocate() const { return stack; }
  static void deallocate(context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

fiber_pool::fiber_pool(void (*body)()) : body_(body) {}

int fiber_pool::create() {
  const int id = created_++;
  std::byte* bottom = stacks_.data() + id * stack_bytes;
  // An overflow then faults, rather than reach the next stack.
  if (mprotect(bottom, 1, PROT_NONE) != 0) throw error(base::system_failure("protect", "a stack"));
  // Tops at one offset would all compete for the same cache sets.
  const std::size_t size = stack_bytes - static_cast<std::size_t>(id % 128) * 256;
  borrowed_stack stack;
  stack.stack.size = size;
  stack.stack.sp = bottom + size;
  new (&fibers_[id].fiber)
      context::fiber(std::allocator_arg, stack, [this, id](context::fiber&& caller) {
        scheduler_.fiber = std::move(caller);
        for (;;) {
          body_();
          idle_.push_back(id);
          suspend();
        }
        return context::fiber();
      });
  return id;
}

void fiber_pool::start() {
  if (idle_.empty()) idle_.push_back(create());
  const int id = idle_.back();
  idle_.pop_back();
  resume(id);
}

void fiber_pool::resume(int fiber) {
  current_ = fiber;
  fibers_[fiber].fiber = std::move(fibers_[fiber].fiber).resume();
}

void fiber_pool::suspend() { scheduler_.fiber = std::move(scheduler_.fiber).resume(); }

void fiber_pool::abandon() {
  idle_.clear();
  created_ = 0;
}

}  // namespace cuvette::detail::cpu
