#include "sweep/gate.hpp"

#include <algorithm>
#include <unordered_set>

#include "results/case_index.hpp"

namespace cuvette::detail::sweep {

std::vector<results::case_id> find_suspects(const gate& against, const results::run& all) {
  std::vector<results::case_id> suspects;
  for (const results::case_change& pair : compare(against.before, all, against.options).common) {
    if (pair.kind == results::change::slower) suspects.push_back(pair.after->id);
  }
  return suspects;
}

void measure_again(const std::vector<results::case_id>& suspects, results::run& all,
                   worker_pool& workers, const cases::plan& chosen, const dispatch_options& options,
                   dispatch_listener listener) {
  const std::unordered_set<results::case_id, results::case_id::hash> suspected(suspects.begin(),
                                                                               suspects.end());
  const results::case_index first(all.cases);
  std::vector<cases::job> jobs;
  for (cases::job work : chosen.jobs()) {
    std::erase_if(work, [&](const results::case_id& id) { return !first.find(id)->time_ns; });
    if (std::ranges::any_of(work, [&](const auto& id) { return suspected.contains(id); })) {
      jobs.push_back(std::move(work));
    }
  }
  listener.result = [&](results::case_record second) {
    if (!suspected.contains(second.id) && !failed(second.state)) return;
    results::case_record& record = all.cases[first.find(second.id) - all.cases.data()];
    second.place = record.place;
    record = std::move(second);
  };
  workers.close();
  dispatch(jobs, workers.slots, options, listener);
  workers.close();
}

}  // namespace cuvette::detail::sweep
