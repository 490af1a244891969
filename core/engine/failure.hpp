#pragma once

#include <cuvette/status.hpp>

#include <string>

namespace cuvette::detail::engine {

struct failure {
  status state;
  std::string message;
};

/// What the exception being handled means for a case.
failure current_failure();

}  // namespace cuvette::detail::engine
