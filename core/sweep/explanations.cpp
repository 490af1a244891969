#include "sweep/explanations.hpp"

#include "results/record_findings.hpp"

namespace cuvette::detail::sweep {

void explainer::attach_to(plan_options& options) {
  cases::job_options& job = options.dispatch.job;
  job.mode = results::run_mode::predict;
  job.names_lines = true;
  job.lists_code = wanted_.ptx || wanted_.sass;
  options.predict = [this](const model::machine& profile, const results::case_record& traced,
                           bool cold_cache) {
    model::explanation found = model::explain(profile, traced, cold_cache);
    for (model::explained_launch& launch : found.launches) tidy(launch);
    launches_[traced.id] = std::move(found.launches);
    return found.predicted;
  };
}

void explainer::tidy(model::explained_launch& launch) {
  for (model::suggestion& each : launch.suggestions) shorten(each.file);
  for (model::explained_line& line : launch.lines) {
    shorten(line.file);
    if (!wanted_.ptx) line.ptx = {};
    if (!wanted_.sass) line.sass = {};
  }
  if (wanted_.sass) disassembler_.add_operands(launch);
  std::string().swap(launch.cubin);  // an assignment would keep its memory
}

void explainer::shorten(std::string& path) {
  if (path.empty()) return;
  const auto [entry, is_new] = short_paths_.try_emplace(path);
  if (is_new) entry->second = results::usable_path(path);
  path = entry->second;
}

}  // namespace cuvette::detail::sweep
