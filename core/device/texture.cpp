#include <cuvette/error.hpp>
#include <cuvette/texture.hpp>

#include "base/text.hpp"
#include "device/limits.hpp"

namespace cuvette::detail {

void require_valid_texture(const texture_description& texture, std::size_t texels) {
  const extent size = texture.size;
  const extent limit{131072, texture.dimensions == 2 ? 65536 : 1};  // of every GPU since 2016
  if (size.x < 1 || size.y < 1 || size.z != 1 || size.x > limit.x || size.y > limit.y) {
    throw launch_error(fmt::format("a {}-D texture cannot be {}: its size is from 1 to {}",
                                   texture.dimensions, backend::to_string(size),
                                   backend::to_string(limit)));
  }
  if (static_cast<std::size_t>(size.count()) != texels) {
    throw usage_error(fmt::format("a texture of {} needs {} texels, not {}",
                                  backend::to_string(size), size.count(), texels));
  }
}

}  // namespace cuvette::detail
