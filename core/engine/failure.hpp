#pragma once

#include <cuvette/error.hpp>
#include <cuvette/status.hpp>

#include <string>

#include "simt/findings.hpp"

namespace cuvette::detail::engine {

/// Data that an experiment names is missing or unfit. That is no verdict on a kernel.
class bad_input_file : public usage_error {
 public:
  using usage_error::usage_error;
};

struct failure {
  status state;
  std::string message;
  results::finding found{};                    ///< its kind and place, as far as they are known
  std::vector<simt::logged_finding> others{};  ///< that the same launches brought
};

/// What the exception being handled means for a case. A `bad_input_file` is thrown on.
/// What an executor has found comes first, since the exception may be a mere consequence.
failure current_failure();

}  // namespace cuvette::detail::engine
