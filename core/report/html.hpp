#pragma once

#include "model/machine.hpp"
#include "results/merge.hpp"

namespace cuvette::detail {

/// One page that needs no other file. `assets` is the folder of report.html, its style and its
/// scripts. The profiles give rooflines their roofs.
std::string to_html(const std::vector<named_results>& runs, const std::vector<machine>& profiles,
                    const std::string& assets);

}  // namespace cuvette::detail
