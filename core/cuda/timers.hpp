#pragma once

#include <optional>

#include "device/timer.hpp"

namespace cuvette::detail::cuda {

using work_list = std::vector<const backend::timed_work*>;

/// Times single kernels by the start and end that CUPTI records for them. Gives nothing if CUPTI
/// is missing, is taken by a profiler, or dropped a record.
std::optional<std::vector<double>> time_with_cupti(const work_list& batch,
                                                   const backend::timing_conditions& conditions);

/// Times any work between two events.
std::vector<double> time_with_events(const work_list& batch,
                                     const backend::timing_conditions& conditions);

/// What a record calls that way of timing such work.
const char* event_method(bool single_kernel);

/// Queues what comes before the timed part of `work`, ending with the prelude kernel.
void prepare(const backend::timed_work& work, const backend::timing_conditions& conditions);

/// Queues the timed part.
void perform(const backend::timed_work& work, stream_view on);

}  // namespace cuvette::detail::cuda
