#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/explain/counter_gaps.hpp"
#include "report/explain/document.hpp"
#include "report/explain/listing.hpp"
#include "report/margins.hpp"
#include "report/remarks.hpp"
#include "report/summary.hpp"

namespace cuvette::detail::report {
namespace {

void add_facts(passage& to, const char* label, const std::vector<table_cell>& all) {
  for (const table_cell& said : all) to.facts.push_back({&said == all.data() ? label : "", said});
}

std::string predicted_sentence(const results::prediction_record& predicted) {
  std::string text = base::format_time(predicted.time_ns);
  if (predicted.high_ns > 0) {
    text += fmt::format(" ({} to {})", base::format_time(predicted.low_ns),
                        base::format_time(predicted.high_ns));
  }
  if (predicted.roofline_ns > 0)
    text += "; the roofline is " + base::format_time(predicted.roofline_ns);
  return text;
}

table_cell measured_sentence(const results::case_record& measured,
                             const results::prediction_record& predicted, const std::string& gpu) {
  if (!measured.rankable() || !measured.time_ns || predicted.time_ns <= 0)
    return fmt::format("{} on {}", time_text(measured), gpu);
  const double time = measured.time_ns->median;
  const bool is_outside =
      predicted.high_ns > 0 && (time < predicted.low_ns || time > predicted.high_ns);
  return {fmt::format("{} {} on {}: {} {} than predicted{}", time_text(measured),
                      spread_text(*measured.time_ns), gpu, gap_text(time / predicted.time_ns),
                      time > predicted.time_ns ? "slower" : "faster",
                      is_outside ? ", and outside the range" : ""),
          is_outside ? tone::caution : tone::plain};
}

std::string kernel_sentence(const explained_kernel& kernel) {
  if (kernel.kernel.empty()) return "copies and fills by the runtime";
  std::vector<std::string> parts{
      fmt::format("{}{} of {}", kernel.launches > 1 ? "in its longest launch, " : "",
                  base::counted(static_cast<std::size_t>(kernel.blocks), "block"),
                  base::counted(static_cast<std::size_t>(kernel.threads), "thread"))};
  if (kernel.registers > 0) parts.push_back(fmt::format("{:.0f} registers", kernel.registers));
  if (kernel.shared_bytes > 0) parts.push_back(base::format_bytes(kernel.shared_bytes) + " shared");
  return kernel.kernel + ": " + base::join(parts, ", ");
}

std::string limiter_sentence(const explained_kernel& kernel) {
  constexpr std::size_t most_others = 3;
  std::string text = kernel.limiter;
  std::vector<std::string> others;
  for (const model::named_term& term : kernel.terms) {
    const std::string said = term.name + ' ' + base::format_time(term.time_ns);
    if (term.name == kernel.limiter) {
      text = said;
    } else if (others.size() < most_others && term.time_ns >= 0.02 * kernel.time_ns) {
      others.push_back(said);
    }
  }
  return text + (others.empty() ? "" : "; then " + base::join(others, ", "));
}

std::string work_sentence(const explained_kernel& kernel) {
  std::vector<std::string> parts;
  if (kernel.total.instructions > 0)
    parts.push_back(base::format_amount(kernel.total.instructions) + " instructions");
  for (const auto& [bytes, place] : {std::pair{kernel.dram_bytes, "DRAM"},
                                     {kernel.l2_bytes, "L2"},
                                     {kernel.total.local_bytes, "local memory"}}) {
    if (bytes > 0) parts.push_back(fmt::format("{} {}", place, base::format_bytes(bytes)));
  }
  return base::join(parts, ", ");
}

std::vector<table_cell> things_to_try(const explained_kernel& kernel) {
  std::vector<table_cell> said;
  for (const model::suggestion& each : kernel.suggestions) {
    const std::string place = place_text({.kind = "", .file = each.file, .line = each.line});
    const std::string gain = each.speedup > 1 + resolution_of_predictions
                                 ? speed_cell(each.speedup).text
                                 : "little gain";
    said.emplace_back(
        fmt::format("{}{} (expect {})", place.empty() ? "" : place + ": ", each.text, gain),
        tone::good);
  }
  return said;
}

void describe_kernel(passage& to, const explained_kernel& kernel, const explained_case& whole,
                     source_files& sources) {
  to.facts.push_back({"kernel", kernel_sentence(kernel)});
  if (whole.kernels.size() > 1 || kernel.launches > 1) {
    const double share = kernel.time_ns / std::max(whole.predicted->time_ns, kernel.time_ns);
    to.facts.push_back(
        {"time", fmt::format("{} in {} launch{}, {} of the case's",
                             base::format_time(kernel.time_ns), kernel.launches,
                             kernel.launches == 1 ? "" : "es", base::format_percent(share, 0))});
  }
  to.facts.push_back({"limiter", limiter_sentence(kernel)});
  if (!kernel.kernel.empty()) {
    const std::string& bound = kernel.occupancy_bound;
    to.facts.push_back({"occupancy", occupancy_text(kernel.occupancy) +
                                         (bound.empty() ? "" : ", bound by " + bound)});
  }
  if (const std::string work = work_sentence(kernel); !work.empty())
    to.facts.push_back({"work", work});
  add_facts(to, "try", things_to_try(kernel));
  to.listing = listing_of(kernel, sources);
}

}  // namespace

std::string occupancy_text(double share) {
  return share > 0 && share < 0.01 ? "<1%" : base::format_percent(share, 0);
}

section section_of(const explained_case& each, const std::string& gpu, source_files& sources) {
  passage head{{{"predicted", predicted_sentence(*each.predicted)}}};
  if (each.measured != nullptr) {
    head.figures = counter_gaps(each.predicted->counters, each.measured->counters);
    head.facts.push_back({"measured", measured_sentence(*each.measured, *each.predicted, gpu)});
  }
  std::vector<table_cell> doubts;
  doubts.reserve(each.predicted->doubts.size());
  for (const std::string& doubt : each.predicted->doubts) doubts.emplace_back(doubt, tone::caution);
  add_facts(head, "doubts", doubts);

  section whole{each.record->id.title(), {std::move(head)}};
  for (const explained_kernel& kernel : each.kernels) {
    if (each.kernels.size() > 1) whole.passages.emplace_back();
    describe_kernel(whole.passages.back(), kernel, each, sources);
  }
  return whole;
}

}  // namespace cuvette::detail::report
