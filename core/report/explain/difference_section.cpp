#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/explain/document.hpp"
#include "report/margins.hpp"

namespace cuvette::detail::report {
namespace {

std::string figure_text(figure which, double value) {
  using enum figure;
  if (which == occupancy) return occupancy_text(value);
  const bool in_bytes = which == dram_bytes || which == l2_bytes || which == local_bytes;
  return in_bytes && value > 0 ? base::format_bytes(value) : base::format_amount(value);
}

/// "sectors 67.1M → 16.8M, L2 bytes 2 GiB → 512 MiB".
std::string moves_text(const std::vector<figure_change>& changes) {
  std::vector<std::string> parts;
  for (const figure_change& each : changes) {
    if (!each.is_notable()) continue;
    parts.push_back(fmt::format("{} {} → {}", each.name(), figure_text(each.which, each.before),
                                figure_text(each.which, each.after)));
  }
  return base::join(parts, ", ");
}

std::string times_text(double before_ns, double after_ns) {
  return base::format_time(before_ns) + " → " + base::format_time(after_ns);
}

std::string cause_sentence(const cause& each) {
  return fmt::format("{} {}{}{} ({} of the difference)", each.term,
                     times_text(each.before_ns, each.after_ns),
                     each.behind.empty() ? "" : ", with ", moves_text(each.behind),
                     base::format_percent(each.portion, 0));
}

table figure_table(const difference& change) {
  table figures{
      {{""}, {change.before_name, align::right}, {change.after_name, align::right}, {"change"}}};
  for (const figure_change& each : change.figures) {
    const bool is_plain = each.which == figure::launches && each.before == 1 && each.after == 1;
    if (is_plain || std::max(each.before, each.after) == 0) continue;
    table_cell moved;
    if (each.is_notable()) {
      moved = {each.before == 0  ? "new"
               : each.after == 0 ? "gone"
                                 : change_text(each.after / each.before),
               each.is_better() ? tone::good : tone::caution};
    }
    figures.rows.push_back({each.name(), figure_text(each.which, each.before),
                            figure_text(each.which, each.after), moved});
  }
  figures.rows.push_back(
      {"limiter", change.before->predicted->limiter, change.after->predicted->limiter, ""});
  return figures;
}

}  // namespace

table_cell speed_cell(double speedup) {
  if (std::max(speedup, 1 / speedup) <= 1 + resolution_of_predictions)
    return {"as fast", tone::faint};
  return {gap_text(speedup) + (speedup > 1 ? " faster" : " slower"),
          speedup > 1 ? tone::good : tone::caution};
}

section section_of(const difference& change) {
  const results::prediction_record& before = *change.before->predicted;
  const results::prediction_record& after = *change.after->predicted;
  table_cell verdict = speed_cell(change.speedup());
  verdict.text += ": " + times_text(before.time_ns, after.time_ns);
  if (!change.is_only_pair && before.limiter != after.limiter)
    verdict.text += fmt::format(", limiter {} → {}", before.limiter, after.limiter);
  passage all{{{"predicted", verdict}}};
  if (change.before->measured != nullptr && change.after->measured != nullptr) {
    if (const auto lead = margin_over(*change.after->measured, *change.before->measured))
      all.facts.push_back({"measured", lead->cell()});
  }
  for (const cause& each : change.causes)
    all.facts.push_back({&each == change.causes.data() ? "because" : "", cause_sentence(each)});
  if (change.is_only_pair) {
    all.figures = figure_table(change);
  } else if (const std::string moves = moves_text(change.figures); !moves.empty()) {
    all.facts.push_back({"changes", moves});
  }
  return {fmt::format("{}: {} against {}", change.problem, change.after_name, change.before_name),
          {std::move(all)}};
}

}  // namespace cuvette::detail::report
