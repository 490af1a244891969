#include <cuvette/buffer.hpp>
#include <cuvette/error.hpp>

#include "base/text.hpp"

namespace cuvette::detail {

void refuse(const char* message) { throw usage_error(message); }
void fail(const char* message) { throw error(message); }
void fail_on_device(const char* message, int status) { throw device_error(message, status); }

std::size_t checked_bytes(std::size_t count, std::size_t size) {
  constexpr std::size_t largest = std::size_t{1} << 56;  // leaves room to add sizes up
  if (size != 0 && count > largest / size) {
    throw launch_error(fmt::format("{} elements of {} bytes do not fit in memory", count, size));
  }
  return count * size;
}

void require_same_size(std::size_t from, std::size_t to) {
  if (from != to) throw usage_error(fmt::format("cannot copy {} elements into {}", from, to));
}

}  // namespace cuvette::detail
