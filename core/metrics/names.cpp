#include "metrics/names.hpp"

#ifdef CUVETTE_RANGE_PROFILER

#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "metrics/chip.hpp"

namespace cuvette::detail::metrics {
namespace {

/// The whole names that `name` may have meant, with the likeliest first.
std::vector<std::string> neighbours_of(const std::string& name, const chip& known) {
  const std::string stem = name.substr(0, name.find('.'));
  const std::vector<std::string> bases = known.base_names();
  const bool exists = std::ranges::find(bases, stem) != bases.end();
  const std::string meant = exists ? stem : base::closest(stem, bases);
  if (meant.empty()) return {};
  std::vector<std::string> names = known.suffixes_of(meant);
  std::ranges::stable_partition(
      names, [](const std::string& suffix) { return suffix == ".sum" || suffix == ".pct"; });
  for (std::string& each : names) each.insert(0, meant);
  return names;
}

std::string why_refused(const std::string& name, const std::string& chip_name, const chip& known) {
  const std::vector<std::string> neighbours = neighbours_of(name, known);
  if (std::ranges::find(neighbours, name) != neighbours.end())
    return fmt::format("CUPTI cannot count '{}' over a range of launches", name);
  const std::string start = fmt::format("the chip {} has no metric named '{}'", chip_name, name);
  if (neighbours.empty()) return start + "; 'ncu --query-metrics' lists them";
  const std::string best =
      name.find('.') != std::string::npos ? base::closest(name, neighbours) : "";
  return fmt::format("{}; did you mean '{}'?", start, best.empty() ? neighbours.front() : best);
}

}  // namespace

std::vector<std::string> flaws_in(const std::vector<std::string>& names,
                                  const std::string& chip_name) try {
  std::vector<std::string> flaws(names.size());
  chip known(chip_name);
  for (std::size_t i = 0; i < names.size(); ++i) {
    try {
      known.add({names[i]});
    } catch (const error&) {
      known = chip(chip_name);
      flaws[i] = why_refused(names[i], chip_name, known);
    }
  }
  return flaws;
} catch (const error&) {
  return std::vector<std::string>(names.size());
}

}  // namespace cuvette::detail::metrics

#else

std::vector<std::string> cuvette::detail::metrics::flaws_in(const std::vector<std::string>& names,
                                                            const std::string& /*chip_name*/) {
  return std::vector<std::string>(names.size());
}

#endif
