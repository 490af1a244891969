// Counts the program's allocations, and launches from a file that the host compiler builds.

#include <cuvette/kernel.hpp>

#include <cstdlib>

#include "support/device.hpp"

extern void (*const add_one)(cuvette::span<int>);

namespace {
thread_local int allocations = 0;
}  // namespace

void* operator new(std::size_t bytes) {
  ++allocations;
  void* memory = std::malloc(bytes > 0 ? bytes : 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

TEST_CASE("a launch allocates nothing") {
  if (!has_device()) return;
  cuvette::buffer<int> values(64);
  const auto kernel = cuvette::make_kernel(add_one).block(64);
  kernel(values);  // the first one loads the kernel
  const int before = allocations;
  for (int i = 0; i < 99; ++i) kernel(values);
  const int during = allocations - before;
  CHECK(during == 0);
  CHECK(on_host(values) == std::vector(64, 100));
}
