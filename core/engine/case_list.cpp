#include "engine/case_list.hpp"

namespace cuvette::detail::engine {

case_list::case_list(const cases::experiment_info& experiment, const cases::job& work,
                     const std::string& baseline, const job_listener& listener)
    : listener_(listener) {
  if (std::ranges::count(experiment.variants, baseline, &cases::variant_info::name) > 0)
    baseline_ = baseline;
  for (const results::case_id& id : work) {
    cases_.push_back({.record = {}, .variant = experiment.variant_of(id)});
    cases_.back().record.id = id;
  }
}

index_list case_list::open() const {
  index_list indices;
  for (std::size_t i = 0; i < size(); ++i) {
    if (cases_[i].open) indices.push_back(i);
  }
  return indices;
}

std::optional<std::size_t> case_list::baseline_of(std::size_t index,
                                                  const index_list& among) const {
  for (const results::case_id& candidate : cases_[index].record.id.possible_baselines(baseline_)) {
    for (const std::size_t other : among) {
      const results::case_id& id = cases_[other].record.id;
      if (id.variant == baseline_ && id.params == candidate.params) return other;
    }
  }
  return std::nullopt;
}

void case_list::fail(std::size_t index, const failure& cause) {
  results::case_record& record = cases_[index].record;
  record.state = cause.state;
  record.message = cause.message;
  if (cause.state == status::skipped) record.skipped_because = results::skip_cause::needs_gpu;
  if (!cause.found.kind.empty()) record.findings.insert(record.findings.begin(), cause.found);
  record.time_ns.reset();
  record.measured.reset();
  record.over_baseline.reset();
  std::erase_if(record.warnings,
                [](const auto& each) { return each.kind != results::warning_kind::of_checker; });
  note(index, cause.others);
  close(index);
}

void case_list::note(std::size_t index, const std::vector<simt::logged_finding>& all) {
  results::case_record& record = cases_[index].record;
  for (const simt::logged_finding& each : all) {
    const results::finding& found = each.found;
    if (each.weight == simt::severity::unsupported) continue;
    const auto place_of = [](const results::finding& one) {
      return std::tie(one.kind, one.file, one.line);
    };
    if (!cases_[index].noted.emplace(place_of(found)).second && !each.fails()) continue;
    if (each.weight == simt::severity::warning && !found.accepted) {
      record.warnings.push_back({found.message, results::warning_kind::of_checker});
    } else {
      record.findings.push_back(found);
    }
  }
}

void case_list::skip(std::size_t index, results::skip_cause cause, const std::string& reason) {
  cases_[index].record.skip(cause);
  if (!reason.empty()) cases_[index].record.message = reason;
  close(index);
}

void case_list::close_rest() {
  for (const std::size_t index : open()) close(index);
}

void case_list::close(std::size_t index) {
  cases_[index].open = false;
  listener_.finish(index, cases_[index].record);
}

}  // namespace cuvette::detail::engine
