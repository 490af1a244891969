#pragma once

#include "report/table.hpp"
#include "results/record.hpp"

// Results, for people.
namespace cuvette::detail::report {

/// What ran where, in one line.
std::string headline(const results::run_context& context);

/// "5 ok, 1 wrong".
std::string tally(const results::run& all);

/// A row for each case.
table results_table(const results::run& all);

/// A row for each variant, whatever its sizes.
table check_table(const results::run& all);

/// A headline, a table, any counters, the remarks and the tally.
std::string to_text(const results::run& all, const table& body, bool coloured);
std::string to_markdown(const results::run& all, const table& body);

table_cell status_cell(status state);

/// "12.40 µs", or that it is too short to tell.
std::string time_text(const results::case_record& record);

/// "±0.2%".
std::string spread_text(const results::interval& value);

/// GB/s or GFLOP/s, without the unit; empty for 0.
std::string rate_text(double rate);

}  // namespace cuvette::detail::report
