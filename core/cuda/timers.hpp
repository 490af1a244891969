#pragma once

#include <optional>

#include "device/timer.hpp"

namespace cuvette::detail::cuda {

/// At least one piece, and all of one shape.
using work_list = std::vector<const backend::timed_work*>;
using timings = std::vector<backend::timing>;

/// Runs a host variant twice. Without CUPTI it is `opaque`.
backend::work_shape survey_with_cupti(const backend::timed_work& work,
                                      const backend::timing_conditions& conditions);

/// Times work from the first to the last of CUPTI's records. Gives nothing if CUPTI is missing, is
/// taken by a profiler, or dropped a record. A batch of heavy chains needs an empty kernel too.
std::optional<timings> time_with_cupti(const work_list& batch,
                                       const backend::timing_conditions& conditions);

/// Times any work between two events.
timings time_with_events(const work_list& batch, const backend::timing_conditions& conditions);

/// Queues what comes before the timed part of `work`, ending with the prelude kernel.
void prepare(const backend::timed_work& work, const backend::timing_conditions& conditions);

/// Queues the timed part.
void perform(const backend::timed_work& work, stream_view on);

}  // namespace cuvette::detail::cuda
