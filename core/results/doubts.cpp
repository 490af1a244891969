#include "results/doubts.hpp"

#include <algorithm>

namespace cuvette::detail::results {

std::vector<std::string> doubts(const run& all) {
  std::vector<std::string> found;
  const auto skipped = [](const case_record& each) { return each.state == status::skipped; };
  if (!all.cases.empty() && std::ranges::all_of(all.cases, skipped)) {
    found.emplace_back("every case was skipped, so nothing was checked");
  }
  return found;
}

bool has_warnings(const run& all) {
  const auto warns = [](const case_record& each) { return !each.warnings.empty(); };
  return std::ranges::any_of(all.cases, warns) || !doubts(all).empty();
}

}  // namespace cuvette::detail::results
