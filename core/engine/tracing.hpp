#pragma once

#include "engine/case_list.hpp"
#include "engine/lazy_data.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail::engine {

/// Runs a few blocks of each launch of a planned case.
std::vector<results::launch_trace> trace_case(simt::trace_session& session, const problem& live,
                                              lazy_data& data, const running_case& each);

/// Gives each open case of a problem that has been set up the traces of its launches. Nothing is
/// verified, since only a few blocks run.
void trace_cases(simt::trace_session& session, const problem& live, lazy_data& data,
                 case_list& cases);

}  // namespace cuvette::detail::engine
