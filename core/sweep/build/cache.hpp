#pragma once

#include <cuvette/error.hpp>

#include "sweep/programs.hpp"

namespace cuvette::detail::sweep {

/// There is no CUDA toolkit that could build the files; the message says why.
class no_toolkit_error : public usage_error {
 public:
  using usage_error::usage_error;
};

/// Builds a worker for experiment files, unless the cache has one whose sources, headers, flags,
/// libraries and compilers are unchanged. Throws `usage_error` if they do not compile.
std::string cached_worker(const sources& from, backend::target where);

}  // namespace cuvette::detail::sweep
