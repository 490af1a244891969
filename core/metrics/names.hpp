#pragma once

#include <string>
#include <vector>

namespace cuvette::detail::metrics {

/// For each name, why a chip such as "GH100" cannot count it, with a suggestion; empty if it can.
/// All are empty where there is no CUPTI to ask, or it does not know the chip.
std::vector<std::string> flaws_in(const std::vector<std::string>& names,
                                  const std::string& chip_name);

}  // namespace cuvette::detail::metrics
