#include "report/explain/document.hpp"
#include "report/page_cases.hpp"
#include "report/page_frame.hpp"

namespace cuvette::detail::report {
namespace {

base::json for_page(const table_cell& cell) {
  return base::json::array({cell.text, class_of(cell.colour)});
}

base::json for_page(const table& content) {
  if (content.rows.empty()) return nullptr;
  const std::vector<std::size_t> used = content.used_columns();
  base::json columns = base::json::array();
  for (const std::size_t i : used) {
    columns.push_back(
        {{"title", content.columns[i].title}, {"right", content.columns[i].side == align::right}});
  }
  base::json rows = base::json::array();
  for (const std::vector<table_cell>& row : content.rows) {
    base::json& cells = rows.emplace_back(base::json::array());
    for (const std::size_t i : used) cells.push_back(for_page(row[i]));
  }
  return {{"columns", std::move(columns)},
          {"rows", std::move(rows)},
          {"groupStarts", content.group_starts}};
}

base::json for_page(const passage& each) {
  base::json facts = base::json::array();
  for (const auto& [label, said] : each.facts)
    facts.push_back({{"label", label}, {"said", for_page(said)}});
  return {{"facts", std::move(facts)},
          {"figures", for_page(each.figures)},
          {"listing", for_page(each.listing)}};
}

base::json for_page(const section& part);

template <class T>
base::json for_page(const std::vector<T>& all) {
  base::json list = base::json::array();
  for (const T& each : all) list.push_back(for_page(each));
  return list;
}

base::json for_page(const section& part) {
  return {{"title", part.title}, {"open", part.is_chosen}, {"passages", for_page(part.passages)}};
}

}  // namespace

std::string to_html(const document& whole, const std::string& assets) {
  const page_frame frame = read_frame(assets, "explain.html", {"report.css", "explain.css"},
                                      {"widgets.js", "explain.js"});
  return frame.head +
         script_text({{"headline", whole.headline},
                      {"overview", for_page(whole.overview)},
                      {"cases", for_page(whole.cases)},
                      {"differences", for_page(whole.differences)},
                      {"remarks", for_page(whole.remarks)}}) +
         frame.tail;
}

}  // namespace cuvette::detail::report
