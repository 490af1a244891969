#include "report/explain/kernels.hpp"

#include <algorithm>
#include <map>

#include "results/case_index.hpp"

namespace cuvette::detail::report {
namespace {

using launch_list = std::vector<const model::explained_launch*>;

/// `sum` is sorted by place, and stays so.
void add_runs(std::vector<model::listed_instruction>& sum,
              const std::vector<model::listed_instruction>& more) {
  for (const model::listed_instruction& each : more) {
    const auto at =
        std::ranges::lower_bound(sum, each.place, {}, &model::listed_instruction::place);
    if (at != sum.end() && at->place == each.place) {
      at->runs += each.runs;
    } else {
      sum.insert(at, each);
    }
  }
}

std::vector<model::explained_line> lines_of_all(const launch_list& repeats) {
  std::map<std::pair<std::string, std::int64_t>, model::explained_line> by_place;
  for (const model::explained_launch* launch : repeats) {
    for (const model::explained_line& line : launch->lines) {
      model::explained_line& sum = by_place[{line.file, line.line}];
      sum.file = line.file;
      sum.line = line.line;
      add_figures(sum.figures, line.figures);
      add_runs(sum.ptx, line.ptx);
      add_runs(sum.sass, line.sass);
    }
  }
  std::vector<model::explained_line> lines;
  lines.reserve(by_place.size());
  for (auto& [place, line] : by_place) lines.push_back(std::move(line));
  return lines;
}

std::vector<model::named_term> terms_of_all(const launch_list& repeats) {
  std::vector<model::named_term> terms;
  for (const model::explained_launch* launch : repeats) {
    for (const model::named_term& term : launch->terms) {
      auto sum = std::ranges::find(terms, term.name, &model::named_term::name);
      if (sum == terms.end()) sum = terms.insert(sum, {term.name});
      sum->time_ns += term.time_ns;
      sum->share_ns += term.share_ns;
    }
  }
  std::ranges::stable_sort(terms, std::greater(), &model::named_term::time_ns);
  return terms;
}

/// One change of the source serves every launch, so the times that it saves add up.
std::vector<model::suggestion> suggestions_of_all(const launch_list& repeats, double case_ns) {
  constexpr std::size_t most = 3;
  std::vector<model::suggestion> found;
  std::vector<double> left_ns;
  for (const model::explained_launch* launch : repeats) {
    for (const model::suggestion& each : launch->suggestions) {
      const auto is_same = [&](const model::suggestion& other) {
        return other.kind == each.kind && other.file == each.file && other.line == each.line;
      };
      const std::size_t i = std::ranges::find_if(found, is_same) - found.begin();
      if (i == found.size()) {
        found.push_back(each);
        left_ns.push_back(case_ns);
      }
      left_ns[i] -= launch->time_ns * (1 - 1 / each.speedup);
      found[i].speedup = left_ns[i] > 0 ? case_ns / left_ns[i] : each.speedup;
    }
  }
  std::ranges::stable_sort(found, std::greater(), &model::suggestion::speedup);
  found.resize(std::min(found.size(), most));
  return found;
}

explained_kernel fold_repeats(launch_list repeats, double case_ns) {
  std::ranges::stable_sort(repeats, std::greater(), &model::explained_launch::time_ns);
  explained_kernel sum{*repeats.front(), repeats.size(), repeats.front()->blocks};
  for (std::size_t i = 1; i < repeats.size(); ++i) {
    sum.all_blocks += repeats[i]->blocks;
    sum.time_ns += repeats[i]->time_ns;
    sum.dram_bytes += repeats[i]->dram_bytes;
    sum.l2_bytes += repeats[i]->l2_bytes;
    add_figures(sum.total, repeats[i]->total);
  }
  sum.terms = terms_of_all(repeats);
  sum.lines = lines_of_all(repeats);
  sum.suggestions = suggestions_of_all(repeats, case_ns);
  return sum;
}

}  // namespace

void add_figures(model::line_figures& sum, const model::line_figures& more) {
  using figures = model::line_figures;
  for (const auto member : {&figures::instructions, &figures::idle_lanes, &figures::requests,
                            &figures::sectors, &figures::ideal_sectors, &figures::wavefronts,
                            &figures::ideal_wavefronts, &figures::local_bytes, &figures::time_ns}) {
    sum.*member += more.*member;
  }
}

const explained_kernel& explained_case::main_kernel() const {
  return *std::ranges::max_element(kernels, {}, &explained_kernel::time_ns);
}

std::vector<explained_kernel> fold_launches(const std::vector<model::explained_launch>& launches,
                                            double case_ns) {
  std::vector<launch_list> groups;
  for (const model::explained_launch& launch : launches) {
    auto group = std::ranges::find_if(groups, [&](const launch_list& each) {
      return each.front()->kernel == launch.kernel && each.front()->symbol == launch.symbol;
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(&launch);
  }
  std::vector<explained_kernel> kernels;
  kernels.reserve(groups.size());
  for (launch_list& repeats : groups) kernels.push_back(fold_repeats(std::move(repeats), case_ns));
  return kernels;
}

std::vector<explained_case> explained_cases(const model::explained_run& all) {
  results::case_index timed;
  if (all.measured) {
    for (const results::case_record& record : all.measured->cases) {
      if (record.time_ns) timed.add(record);
    }
  }
  std::vector<explained_case> found;
  for (const results::case_record& record : all.predicted.cases) {
    const auto launches = all.launches.find(record.id);
    if (!record.predicted || launches == all.launches.end() || launches->second.empty()) continue;
    found.push_back({&record, &*record.predicted,
                     fold_launches(launches->second, record.predicted->time_ns),
                     timed.find(record.id)});
  }
  return found;
}

}  // namespace cuvette::detail::report
