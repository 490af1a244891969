#pragma once

#include "model/explanation.hpp"
#include "report/explain/source.hpp"
#include "report/table.hpp"

namespace cuvette::detail::report {

/// A launch's source with the figures of each line, and beneath each the instructions that it has.
/// The text is the last column. Its title names the file that takes the most time, and the first
/// row of each group names a further one.
table listing_of(const model::explained_launch& launch, source_files& sources);

}  // namespace cuvette::detail::report
