#pragma once

#include <optional>

#include "report/table.hpp"
#include "results/record.hpp"

namespace cuvette::detail::report {

struct counter_table {
  std::string title;  ///< says whether they are measured or emulated
  table content;
  std::vector<std::vector<std::optional<double>>> numbers{};  ///< of its cells, to sort by
};

/// The default set condensed, and other metrics by name. Measured and emulated counters never share
/// a table. There are none for a run without counters.
std::vector<counter_table> counter_tables(const results::run& all);

}  // namespace cuvette::detail::report
