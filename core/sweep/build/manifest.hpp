#pragma once

#include <filesystem>

#include "sweep/programs.hpp"

namespace cuvette::detail::sweep {

/// Text that changes whenever a new build might give another result than the one that read
/// `inputs`: one of them has changed, or a new file would now be found in its place.
std::string manifest(const std::vector<std::string>& inputs, const sources& from);

bool changed_since(const std::vector<std::string>& inputs, std::filesystem::file_time_type start);

}  // namespace cuvette::detail::sweep
