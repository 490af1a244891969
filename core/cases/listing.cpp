#include "cases/listing.hpp"

#include <algorithm>

#include "results/record_json.hpp"

namespace cuvette::detail::cases {

std::vector<std::pair<std::string, std::vector<results::axis_value>>> offered_axes(
    const experiment_info& experiment) {
  std::vector<std::pair<std::string, std::vector<results::axis_value>>> axes;
  const auto offer = [&](const std::string& name, const results::axis_value& value) {
    auto axis = std::ranges::find_if(axes, [&](const auto& each) { return each.first == name; });
    if (axis == axes.end()) axis = axes.insert(axis, {name, {}});
    if (std::ranges::find(axis->second, value) == axis->second.end()) axis->second.push_back(value);
  };
  for (const axis_info& axis : experiment.axes) {
    offer(axis.name, axis.initial);
    for (const std::string& choice : axis.choices) offer(axis.name, choice);
  }
  for (const variant_info& variant : experiment.variants) {
    for (const auto& [name, value] : variant.constants) offer(name, value);
  }
  return axes;
}

std::string to_json(const std::vector<experiment_info>& catalog) {
  base::json experiments = base::json::array();
  for (const experiment_info& experiment : catalog) {
    std::vector<std::string> variants;
    for (const variant_info& variant : experiment.variants) {
      if (std::ranges::find(variants, variant.name) == variants.end())
        variants.push_back(variant.name);
    }
    base::json axes = base::json::object();
    for (const auto& [name, values] : offered_axes(experiment)) axes[name] = base::encode(values);
    experiments.push_back({{"name", experiment.name},
                           {"description", experiment.description},
                           {"variants", variants},
                           {"axes", axes}});
  }
  return base::dump({{"format", "cuvette-list"}, {"version", 1}, {"experiments", experiments}}, 1) +
         '\n';
}

}  // namespace cuvette::detail::cases
