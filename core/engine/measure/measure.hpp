#pragma once

#include "engine/launcher.hpp"

namespace cuvette::detail::engine {

/// Times cases in turns, and records their times and their speed-ups over their baselines. One that
/// damages an input or a guard meanwhile is ended.
void measure(const launcher& run, const cases::job_options& options, const index_list& indices);

/// Times exactly `count` launches of a case, with no warm-up.
void measure_exactly(const launcher& run, const cases::job_options& options, std::size_t index,
                     std::size_t count);

/// Times the open cases briefly, and returns the few that may be the fastest. The others keep
/// their rough times.
index_list find_finalists(const launcher& run, const cases::job_options& options);

}  // namespace cuvette::detail::engine
