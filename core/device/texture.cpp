#include <cuvette/error.hpp>
#include <cuvette/texture.hpp>

#include "base/text.hpp"
#include "device/limits.hpp"

namespace cuvette::detail {

void require_valid_texture(const texture_description& texture, std::size_t texels) {
  const extent size = texture.size;
  const extent limit{131072, texture.dimensions == 2 ? 65536 : 1};  // of every GPU since 2016
  if (size.x < 1 || size.y < 1 || size.z != 1 || size.x > limit.x || size.y > limit.y) {
    throw launch_error(concat("a ", texture.dimensions, "-D texture cannot be ", to_string(size),
                              ": its size is from 1 to ", to_string(limit)));
  }
  if (static_cast<std::size_t>(size.count()) != texels) {
    throw usage_error(
        concat("a texture of ", to_string(size), " needs ", size.count(), " texels, not ", texels));
  }
}

}  // namespace cuvette::detail
