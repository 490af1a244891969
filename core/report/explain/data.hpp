#pragma once

#include "model/explained_run.hpp"
#include "report/explain/source.hpp"

namespace cuvette::detail::report {

/// The format "cuvette-explanation", which docs/files.md describes field by field.
std::string to_json(const model::explained_run& all, source_files& sources);

}  // namespace cuvette::detail::report
