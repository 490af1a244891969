#include <cuvette/texture.hpp>

namespace cuvette::detail::backend {

std::uint64_t create_texture(const texture_description& texture, const void* texels) {
  const std::size_t bytes = texture.size.count() * texture.channels * sizeof(float);
  void* memory = allocate(bytes);
  copy(memory, texels, bytes, {});
  return reinterpret_cast<std::uint64_t>(memory);
}

void destroy_texture(std::uint64_t object) noexcept {
  release(reinterpret_cast<void*>(object));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace cuvette::detail::backend
