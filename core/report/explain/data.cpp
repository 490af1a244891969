#include "report/explain/data.hpp"

#include "report/explain/differences.hpp"
#include "results/case_index.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::report {
namespace {

template <class T, class Describe>
base::json list_of(const std::vector<T>& all, Describe describe) {
  base::json list = base::json::array();
  for (const T& each : all) list.push_back(describe(each));
  return list;
}

base::json figures_data(const model::line_figures& figures) {
  return {{"instructions", figures.instructions},
          {"idle_lanes", figures.idle_lanes},
          {"requests", figures.requests},
          {"sectors", figures.sectors},
          {"ideal_sectors", figures.ideal_sectors},
          {"wavefronts", figures.wavefronts},
          {"ideal_wavefronts", figures.ideal_wavefronts},
          {"local_bytes", figures.local_bytes}};
}

base::json line_data(const model::explained_line& line, source_files& sources) {
  base::json data{{"file", line.file},
                  {"line", line.line},
                  {"source", sources[line.file].line(line.line)},
                  {"time_ns", line.figures.time_ns}};
  data.update(figures_data(line.figures));
  const auto add_code = [&](const char* key, const char* place, const auto& code) {
    if (code.empty()) return;
    data[key] = list_of(code, [&](const model::listed_instruction& each) {
      return base::json{{place, each.place}, {"text", each.text}, {"runs", each.runs}};
    });
  };
  add_code("ptx", "line", line.ptx);
  add_code("sass", "offset", line.sass);
  return data;
}

base::json term_data(const model::named_term& term) {
  return {{"name", term.name}, {"time_ns", term.time_ns}, {"share_ns", term.share_ns}};
}

base::json suggestion_data(const model::suggestion& each) {
  return {{"kind", each.kind},
          {"text", each.text},
          {"file", each.file},
          {"line", each.line},
          {"speedup", each.speedup}};
}

base::json kernel_data(const explained_kernel& kernel, source_files& sources) {
  const auto whole = [](double count) { return static_cast<std::int64_t>(count); };
  base::json data{{"name", kernel.kernel},
                  {"symbol", kernel.symbol},
                  {"launches", kernel.launches},
                  {"blocks", whole(kernel.blocks)},
                  {"threads", whole(kernel.threads)},
                  {"registers", whole(kernel.registers)},
                  {"shared_bytes", whole(kernel.shared_bytes)},
                  {"occupancy", kernel.occupancy},
                  {"occupancy_bound", kernel.occupancy_bound},
                  {"time_ns", kernel.time_ns},
                  {"limiter", kernel.limiter},
                  {"terms", list_of(kernel.terms, term_data)},
                  {"dram_bytes", kernel.dram_bytes},
                  {"l2_bytes", kernel.l2_bytes}};
  data.update(figures_data(kernel.total));
  data["suggestions"] = list_of(kernel.suggestions, suggestion_data);
  data["lines"] = list_of(kernel.lines, [&](const auto& line) { return line_data(line, sources); });
  return data;
}

base::json cause_data(const cause& each) {
  return {
      {"term", each.term},
      {"before_ns", each.before_ns},
      {"after_ns", each.after_ns},
      {"portion", each.portion},
      {"figures", list_of(each.behind, [](const figure_change& moved) { return moved.key(); })}};
}

base::json difference_data(const difference& change, const results::run& predicted) {
  base::json figures;
  for (const figure_change& each : change.figures)
    figures[each.key()] = {{"before", each.before}, {"after", each.after}};
  return {{"before", change.before->record - predicted.cases.data()},
          {"after", change.after->record - predicted.cases.data()},
          {"speedup", change.speedup()},
          {"figures", std::move(figures)},
          {"causes", list_of(change.causes, cause_data)}};
}

}  // namespace

std::string to_json(const model::explained_run& all, source_files& sources) {
  base::json data{{"format", "cuvette-explanation"},
                  {"version", 1},
                  {"context", base::encode(all.predicted.context)}};
  if (all.measured) data["measured_context"] = base::encode(all.measured->context);
  const results::case_index measured =
      all.measured ? results::case_index(all.measured->cases) : results::case_index();
  base::json entries = list_of(all.predicted.cases, [&](const results::case_record& record) {
    base::json entry = base::encode(record);
    if (const auto* twin = measured.find(record.id)) entry["measured"] = base::encode(*twin);
    entry["kernels"] = base::json::array();
    return entry;
  });
  const std::vector<explained_case> cases = explained_cases(all);
  for (const explained_case& each : cases) {
    entries[each.record - all.predicted.cases.data()]["kernels"] =
        list_of(each.kernels, [&](const auto& kernel) { return kernel_data(kernel, sources); });
  }
  data["cases"] = std::move(entries);
  data["differences"] = list_of(differences_in(all.predicted, cases), [&](const auto& change) {
    return difference_data(change, all.predicted);
  });
  return base::dump(data, 1) + '\n';
}

}  // namespace cuvette::detail::report
