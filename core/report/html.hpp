#pragma once

#include "model/machine.hpp"
#include "results/merge.hpp"

namespace cuvette::detail::report {

/// One page that needs no other file. `assets` is the folder of report.html, its style and its
/// scripts. The profiles give rooflines their roofs.
std::string to_html(const std::vector<results::named_results>& runs,
                    const std::vector<model::machine>& profiles, const std::string& assets);

}  // namespace cuvette::detail::report
