#include "report/margins.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::report {
namespace {

bool has_few_samples(const results::case_record& record) {
  return record.measured && record.measured->was_dropped() &&
         record.measured->samples < results::samples_for_a_verdict;
}

}  // namespace

std::string gap_text(double ratio, int digits) {
  constexpr double factor_from = 1.495;
  const double factor = std::max(ratio, 1 / ratio);
  if (factor >= factor_from) return base::significant(factor, digits) + "×";
  const double percent = 100 * (factor - 1);
  return fmt::format("{:.{}f} %", percent, percent < 9.95 ? 1 : 0);
}

std::string change_text(double ratio) {
  const std::string gap = gap_text(ratio);
  if (ratio > 1) return gap + " more";
  // A share is of what there was before.
  return (gap.ends_with('%') ? gap_text(2 - ratio) : gap) + " less";
}

std::string margin::gap() const {
  return rough ? "about " + gap_text(gain.ratio.median, 2) : gap_text(gain.ratio.median);
}

table_cell margin::cell() const {
  const std::string word = results::to_string(gain.outcome);
  if (gain.outcome == results::verdict::cannot_tell) return {word, tone::faint};
  return {gap() + ' ' + word,
          gain.outcome == results::verdict::faster ? tone::good : tone::caution};
}

table_cell margin::against(const std::string& other) const {
  table_cell said = cell();
  said.text += (gain.outcome == results::verdict::cannot_tell ? " from " : " than ") + other;
  return said;
}

std::optional<margin> margin_over(const results::case_record& record,
                                  const results::case_record& other) {
  if (!record.rankable() || !other.rankable() || !record.time_ns || !other.time_ns)
    return std::nullopt;
  return margin{results::unpaired_speedup(*other.time_ns, *record.time_ns),
                has_few_samples(record) || has_few_samples(other)};
}

}  // namespace cuvette::detail::report
