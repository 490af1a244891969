#include "engine/verify/buffer_info.hpp"

#include "base/text.hpp"

namespace cuvette::detail::engine {

buffer_info::buffer_info(const buffer_spec& spec)
    : name(spec.name),
      role(spec.role),
      scalar(spec.scalar),
      element_size(spec.element_size),
      count(spec.count) {
  if (spec.field != nullptr) field = *spec.field;
}

double buffer_info::least_traffic() const {
  if (role == buffer_role::scratch) return 0;
  const std::size_t elements =
      field ? field->shape().size.count() * field->shape().components : count;
  return static_cast<double>(elements * element_size) * (role == buffer_role::inout ? 2 : 1);
}

std::string buffer_info::place(std::size_t index) const {
  const std::size_t lanes = element_size / scalar.size;
  const std::string lane = lanes > 1 ? fmt::format(".{}", "xyzw"[index % lanes % 4]) : "";
  if (!field) return fmt::format("{}[{}]{}", name, index / lanes, lane);
  const auto [where, component] = field->locate(index / lanes);
  return fmt::format("{}({}, {}, {}{}){}", name, where.x, where.y, where.z,
                     field->shape().components > 1 ? fmt::format(", {}", component) : "", lane);
}

bool buffer_info::optional(std::size_t index) const {
  return field && !field->interior().contains(field->locate(index * scalar.size / element_size).at);
}

}  // namespace cuvette::detail::engine
