#include "engine/check_sizes.hpp"

#include <algorithm>
#include <set>

namespace cuvette::detail::engine {
namespace {

/// Around the edges of a vector, a warp and a block, and one that many blocks share.
std::set<std::int64_t> awkward_sizes(std::int64_t largest) {
  std::set<std::int64_t> sizes{std::min<std::int64_t>(largest, 10007)};
  for (const std::int64_t n : {1, 2, 3, 4, 7, 31, 33, 64, 255, 256, 257, 1001, 1025, 4096}) {
    if (n <= largest) sizes.insert(n);
  }
  return sizes;
}

/// Asks the hooks named `feasible` about one variant at any size. No arguments exist yet from which
/// to learn its block, so they are given the default one.
class size_filter {
 public:
  size_filter(const description& experiment, results::axis_values params, std::size_t variant)
      : experiment_(experiment),
        params_(std::move(params)),
        of_variant_(experiment.typed_for(params_).variants.at(variant).feasible) {}

  bool operator()(std::int64_t n) try {
    const auto of_experiment = experiment_.entry.feasible;
    if (of_experiment == nullptr && of_variant_ == nullptr) return true;
    for (auto& [name, value] : params_) {
      if (name == results::size_axis) value = n;
    }
    const std::vector<std::byte> packed = experiment_.pack(params_);
    return (of_experiment == nullptr || of_experiment(packed.data())) &&
           (of_variant_ == nullptr || of_variant_(packed.data(), 256));
  } catch (...) {
    return true;  // the case will run, and report this
  }

 private:
  const description& experiment_;
  results::axis_values params_;
  bool (*of_variant_)(const void* params, extent block);
};

}  // namespace

std::vector<std::int64_t> check_sizes(const description& experiment) {
  const cases::experiment_info& info = experiment.info;
  const auto size = std::ranges::find(info.axes, results::size_axis, &cases::axis_info::name);
  if (size == info.axes.end() || size->kind != cases::axis_kind::integer) return {};
  results::axis_values defaults;
  for (const cases::axis_info& axis : info.axes) defaults.emplace_back(axis.name, axis.initial);

  std::set<std::int64_t> sizes = awkward_sizes(info.cpu_size);
  // One tile says nothing about the seams between tiles, so the search goes beyond the CPU's size.
  const std::int64_t bound = std::min({4 * info.cpu_size, size->most, std::int64_t{1} << 16});
  for (std::size_t variant = 0; variant < info.variants.size(); ++variant) {
    size_filter allows(experiment, defaults, variant);
    auto found = std::ranges::count_if(sizes, std::ref(allows));
    for (std::int64_t n = 1; n <= bound && found < (n <= info.cpu_size ? 3 : 2); ++n) {
      if (allows(n) && sizes.insert(n).second) ++found;
    }
  }
  return {sizes.begin(), sizes.end()};
}

bool is_largest_check(const description& experiment, results::axis_values params,
                      std::size_t variant) {
  const auto* n = std::get_if<std::int64_t>(results::find_axis(params, results::size_axis));
  if (n == nullptr) return false;
  const std::int64_t own = *n;
  size_filter allows(experiment, std::move(params), variant);
  return std::ranges::none_of(experiment.info.check_sizes,
                              [&](std::int64_t other) { return other > own && allows(other); });
}

}  // namespace cuvette::detail::engine
