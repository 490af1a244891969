#include <algorithm>

#include "base/stopwatch.hpp"
#include "base/trimmed_mean.hpp"
#include "cuda/cupti.hpp"
#include "cuda/kernels.hpp"
#include "cuda/streams.hpp"
#include "cuda/timers.hpp"

namespace cuvette::detail::cuda {
namespace {

using backend::work_shape;
using pieces = std::vector<backend::activities>;

void end_piece(stream_view on) {
  synchronize();  // of all streams
  launch_epilogue(on);
}

std::optional<pieces> trace(tracing how, const work_list& batch,
                            const backend::timing_conditions& conditions) {
  const std::optional<backend::activities> records = record_activities(how, [&] {
    for (const backend::timed_work* work : batch) {
      prepare(*work, conditions);
      if (how == tracing::concurrent) hold_other_streams(conditions.on, pooled_event(0));
      perform(*work, conditions.on);
      end_piece(conditions.on);
    }
    synchronize();
  });
  if (!records) return std::nullopt;
  pieces found = backend::split_into_pieces(*records);
  const bool whole =
      found.size() == batch.size() && std::ranges::none_of(found, &backend::activities::empty);
  return whole ? std::optional(std::move(found)) : std::nullopt;
}

/// How much longer serial tracing reads the batch's empty kernels.
double floor_difference_ns(const work_list& batch, const pieces& concurrent, const pieces& serial) {
  std::vector<double> differences;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (batch[i]->launch) continue;
    differences.push_back(backend::first_to_last_ns(serial[i]) -
                          backend::first_to_last_ns(concurrent[i]));
  }
  return base::trimmed_mean(differences);
}

/// Host functions, prefetches and waits leave no record. They show as time between two events that
/// neither the records nor the host's call account for.
std::optional<work_shape> survey_once(const backend::timed_work& work,
                                      const backend::timing_conditions& conditions) {
  // Joining streams on the host waits for the work, and so is no part of the host's own time.
  const bool joins_on_device = streams_are_ordered_on_device();
  const double usual_excess_ns = joins_on_device ? 10'000 : 50'000;  // of events over records
  const stream_view on = conditions.on;
  double host_ns = 0;
  const std::optional<backend::activities> records = record_activities(tracing::concurrent, [&] {
    prepare(work, conditions);
    const base::stopwatch watch;
    hold_other_streams(on, pooled_event(0));
    perform(work, on);
    host_ns = watch.seconds() * 1e9;
    join_other_streams(on, pooled_event(1));
    if (joins_on_device) host_ns = watch.seconds() * 1e9;
    end_piece(on);
    synchronize();
  });
  const pieces found = backend::split_into_pieces(records.value_or(backend::activities{}));
  if (found.size() != 1) return std::nullopt;
  if (found.front().empty()) return work_shape::opaque;
  const double unexplained_ns = elapsed_ns(pooled_event(0), pooled_event(1)) -
                                backend::first_to_last_ns(found.front()) - host_ns;
  return unexplained_ns > usual_excess_ns ? work_shape::opaque : backend::shape_of(found.front());
}

}  // namespace

work_shape survey_with_cupti(const backend::timed_work& work,
                             const backend::timing_conditions& conditions) {
  // The first traced launch of a kernel is slow, and could hide such time or feign it.
  survey_once(work, conditions);
  return survey_once(work, conditions).value_or(work_shape::opaque);
}

std::optional<timings> time_with_cupti(const work_list& batch,
                                       const backend::timing_conditions& conditions) {
  const work_shape shape = batch.front()->shape;
  const bool alone = shape == work_shape::kernel || shape == work_shape::one_launch;
  const std::optional<pieces> first =
      trace(alone ? tracing::serial : tracing::concurrent, batch, conditions);
  if (!first) return std::nullopt;
  timings found;
  for (const backend::activities& piece : *first) {
    found.push_back({backend::first_to_last_ns(piece), alone ? "cupti" : "cupti concurrent",
                     backend::scatter_ns(piece)});
  }
  if (shape != work_shape::heavy_chain) return found;

  const std::optional<pieces> serial = trace(tracing::serial, batch, conditions);
  if (!serial) return std::nullopt;
  const double difference_ns = floor_difference_ns(batch, *first, *serial);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    found[i].nanoseconds = backend::chain_ns((*first)[i], (*serial)[i], difference_ns);
  }
  return found;
}

}  // namespace cuvette::detail::cuda
