#pragma once

#include <unordered_map>

#include "model/explanation.hpp"

namespace cuvette::detail::model {

using launches_by_case =
    std::unordered_map<results::case_id, std::vector<explained_launch>, results::case_id::hash>;

/// All that `cuvette explain` has learnt.
struct explained_run {
  results::run predicted;
  launches_by_case launches{};             ///< of each case that has a prediction
  std::optional<results::run> measured{};  ///< the same cases on a GPU
};

}  // namespace cuvette::detail::model
