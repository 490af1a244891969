#pragma once

#include "cases/catalog.hpp"

namespace cuvette::detail::cases {

/// Each axis with what it offers: a number's default, every name, every compiled constant.
std::vector<std::pair<std::string, std::vector<results::axis_value>>> offered_axes(
    const experiment_info& experiment);

/// What `cuvette list --json` writes.
std::string to_json(const std::vector<experiment_info>& catalog);

}  // namespace cuvette::detail::cases
