#pragma once

#include "report/table.hpp"
#include "results/record.hpp"

namespace cuvette::detail::report {

/// A row for each count that was both emulated and measured, unless both are 0.
table counter_gaps(const results::counter_values& emulated,
                   const results::counter_values& measured);

}  // namespace cuvette::detail::report
