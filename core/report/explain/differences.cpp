#include "report/explain/differences.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/contests.hpp"

namespace cuvette::detail::report {
namespace {

struct figure_names {
  const char* key;
  const char* name;
};

constexpr std::array<figure_names, 11> names_of_figures{{{"launches", "launches"},
                                                         {"blocks", "blocks"},
                                                         {"instructions", "instructions"},
                                                         {"requests", "global requests"},
                                                         {"sectors", "sectors"},
                                                         {"wavefronts", "wavefronts"},
                                                         {"dram_bytes", "DRAM bytes"},
                                                         {"l2_bytes", "L2 bytes"},
                                                         {"local_bytes", "local bytes"},
                                                         {"registers", "registers"},
                                                         {"occupancy", "occupancy"}}};

bool differ_by(double a, double b, double share) {
  return std::max(a, b) > (1 + share) * std::min(a, b);
}

/// In the order of `figure`.
std::array<double, names_of_figures.size()> figures_of(const explained_case& each) {
  explained_kernel sum{};
  for (const explained_kernel& kernel : each.kernels) {
    sum.launches += kernel.launches;
    sum.blocks += kernel.all_blocks;
    sum.dram_bytes += kernel.dram_bytes;
    sum.l2_bytes += kernel.l2_bytes;
    add_figures(sum.total, kernel.total);
  }
  return {static_cast<double>(sum.launches),
          sum.blocks,
          sum.total.instructions,
          sum.total.requests,
          sum.total.sectors,
          sum.total.wavefronts,
          sum.dram_bytes,
          sum.l2_bytes,
          sum.total.local_bytes,
          each.main_kernel().registers,
          each.main_kernel().occupancy};
}

/// The most direct first.
std::vector<figure> figures_behind(std::string_view term) {
  using enum figure;
  if (term == "launch") return {launches};
  if (term == "dispatch") return {blocks};
  if (term == "latency") return {occupancy, requests, blocks, local_bytes};
  if (term == "DRAM") return {dram_bytes, local_bytes};
  if (term == "L2") return {l2_bytes, sectors, local_bytes};
  if (term == "L1/shared") return {wavefronts, sectors, local_bytes, requests};
  if (term == "atomics") return {requests};
  return {instructions};  // the other terms are those of the units that run them
}

std::map<std::string, model::named_term> terms_of(const explained_case& each) {
  std::map<std::string, model::named_term> sums;
  for (const explained_kernel& kernel : each.kernels) {
    for (const model::named_term& term : kernel.terms) {
      sums[term.name].time_ns += term.time_ns;
      sums[term.name].share_ns += term.share_ns;
    }
  }
  return sums;
}

std::vector<cause> causes_of(const difference& change) {
  constexpr double least_portion = 0.15;
  constexpr std::size_t most_figures = 2;
  const bool is_faster = change.speedup() > 1;
  auto slow = terms_of(is_faster ? *change.before : *change.after);
  auto fast = terms_of(is_faster ? *change.after : *change.before);
  std::vector<cause> causes;
  double all_ns = 0;
  for (const auto& [name, longer] : slow) {
    const model::named_term& shorter = fast[name];
    const double saved_ns = longer.share_ns - shorter.share_ns;
    // A share also moves when only the other terms do.
    if (saved_ns <= 0 || longer.time_ns < 1.01 * shorter.time_ns) continue;
    all_ns += saved_ns;
    cause& found = causes.emplace_back(cause{name, longer.time_ns, shorter.time_ns, saved_ns});
    if (!is_faster) std::swap(found.before_ns, found.after_ns);
    for (const figure which : figures_behind(name)) {
      const figure_change& moved = change.figures.at(static_cast<std::size_t>(which));
      if (moved.is_notable() && moved.is_better() == is_faster &&
          found.behind.size() < most_figures) {
        found.behind.push_back(moved);
      }
    }
  }
  for (cause& each : causes) each.portion /= all_ns;
  std::erase_if(causes, [](const cause& each) { return each.portion < least_portion; });
  std::ranges::stable_sort(causes, std::greater(), &cause::portion);
  return causes;
}

/// The baseline with the same constants and block size if there is one, or else any.
const results::case_record* yardstick_for(const results::case_record& record,
                                          const case_list& rivals, const std::string& baseline) {
  for (const results::case_id& id : record.id.possible_baselines(baseline)) {
    const auto same = std::ranges::find(rivals, id, &results::case_record::id);
    if (same != rivals.end()) return *same;
  }
  const auto first = std::ranges::find_if(
      rivals, [&](const results::case_record* each) { return each->id.variant == baseline; });
  return first != rivals.end() ? *first : rivals.front();
}

}  // namespace

const char* figure_change::key() const {
  return names_of_figures.at(static_cast<std::size_t>(which)).key;
}

const char* figure_change::name() const {
  return names_of_figures.at(static_cast<std::size_t>(which)).name;
}

bool figure_change::is_notable() const { return differ_by(before, after, 0.02); }

bool difference::times_differ() const {
  return differ_by(before->predicted->time_ns, after->predicted->time_ns,
                   resolution_of_predictions);
}

difference difference_between(const explained_case& before, const explained_case& after) {
  difference change{&before, &after};
  const auto old_values = figures_of(before);
  const auto new_values = figures_of(after);
  for (std::size_t i = 0; i < old_values.size(); ++i)
    change.figures.push_back({static_cast<figure>(i), old_values.at(i), new_values.at(i)});
  if (change.times_differ()) change.causes = causes_of(change);
  return change;
}

std::vector<difference> differences_in(const results::run& predicted,
                                       const std::vector<explained_case>& cases) {
  std::map<const results::case_record*, const explained_case*> explained;
  for (const explained_case& each : cases) {
    if (each.predicted->time_ns > 0) explained[each.record] = &each;
  }
  std::vector<difference> found;
  for (experiment_cases& experiment : by_experiment(predicted)) {
    std::erase_if(experiment.cases, [&](const auto* each) { return !explained.contains(each); });
    for (const contest& rivals : contests_of(experiment)) {
      for (const results::case_record* after : rivals.entrants) {
        const auto* before = yardstick_for(*after, rivals.entrants, experiment.baseline);
        if (before == after) continue;
        difference& change =
            found.emplace_back(difference_between(*explained[before], *explained[after]));
        const std::string axes = results::to_string(rivals.problem);
        change.problem = experiment.name + (axes.empty() ? "" : ' ' + axes);
        change.before_name = entrant_name(experiment, *before);
        change.after_name = entrant_name(experiment, *after);
        change.is_only_pair = rivals.entrants.size() == 2;
      }
    }
  }
  return found;
}

}  // namespace cuvette::detail::report
