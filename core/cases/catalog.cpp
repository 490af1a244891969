#include "cases/catalog.hpp"

#include <cuvette/error.hpp>

#include <algorithm>

namespace cuvette::detail {

axis_value experiment_info::default_value(const axis_info& axis, default_size size) const {
  const bool shrinks =
      size == default_size::small && axis.name == size_axis && axis.kind == axis_kind::integer;
  return shrinks ? axis_value(cpu_size) : axis.initial;
}

case_id experiment_info::make_id(const axis_values& problem, std::size_t variant,
                                 std::int64_t blocksize) const {
  const variant_info& chosen = variants.at(variant);
  case_id id{name, chosen.name, problem};
  id.params.insert(id.params.end(), chosen.constants.begin(), chosen.constants.end());
  if (blocksize != 0) id.params.emplace_back(blocksize_axis, blocksize);
  return id;
}

std::size_t experiment_info::variant_of(const case_id& id) const {
  axis_values constants = without_axis(id.params, blocksize_axis);
  constants.erase(constants.begin(),
                  constants.begin() + std::min(std::ssize(axes), std::ssize(constants)));
  const auto found = std::ranges::find_if(variants, [&](const variant_info& each) {
    return each.name == id.variant && each.constants == constants;
  });
  if (found == variants.end()) throw error("the variant was removed while the sweep ran");
  return found - variants.begin();
}

axis_values experiment_info::problem_of(const case_id& id) const {
  axis_values problem = id.params;
  problem.resize(axes.size());
  return problem;
}

axis_values experiment_info::at_full_size(axis_values problem) const {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].name == size_axis) problem.at(i).second = axes[i].initial;
  }
  return problem;
}

}  // namespace cuvette::detail
