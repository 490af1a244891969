#include "report/explain/listing.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail::report {
namespace {

using listing_row = std::vector<table_cell>;

/// The places of the columns.
enum : std::uint8_t {
  at_time,
  at_instructions,
  at_sectors,
  at_excess,
  at_conflicts,
  at_idle,
  at_local,
  at_line,
  at_text
};

constexpr double share_that_matters = 0.05;  // of a launch's time

struct lines_in_file {
  std::string path;
  double share = 0;
  std::map<std::int64_t, const model::explained_line*> lines{};
};

double share_of(const model::explained_line& line, const model::explained_launch& launch) {
  return launch.time_ns > 0 ? line.figures.time_ns / launch.time_ns : 0;
}

/// Those that take the most time first, and the one without a name last.
std::vector<lines_in_file> by_file(const model::explained_launch& launch) {
  std::vector<lines_in_file> files;
  for (const model::explained_line& line : launch.lines) {
    auto file = std::ranges::find(files, line.file, &lines_in_file::path);
    if (file == files.end()) file = files.insert(file, {line.file});
    file->share += share_of(line, launch);
    file->lines[line.line] = &line;
  }
  std::ranges::stable_sort(files, std::greater(), [](const lines_in_file& each) {
    return std::pair(!each.path.empty(), each.share);
  });
  return files;
}

/// The lines that ran, `context` more around each, and what is too short a gap to be worth a row.
std::set<std::int64_t> numbers_to_show(const lines_in_file& file, const source_file& source,
                                       std::int64_t context) {
  constexpr std::int64_t longest_filled_gap = 2;
  std::set<std::int64_t> shown;
  for (const auto& [number, line] : file.lines) {
    shown.insert(number);
    for (std::int64_t near = number - context; number > 0 && near <= number + context; ++near) {
      if (!source.line(near).empty()) shown.insert(near);
    }
  }
  for (auto at = shown.upper_bound(0); at != shown.end() && std::next(at) != shown.end(); ++at) {
    const std::int64_t next = *std::next(at);
    if (next - *at - 1 <= longest_filled_gap && next <= std::ssize(source.lines))
      shown.insert(*at + 1);
  }
  return shown;
}

std::size_t common_indentation(const std::set<std::int64_t>& numbers, const source_file& source) {
  std::size_t least = std::string::npos;
  for (const std::int64_t number : numbers)
    least = std::min(least, source.line(number).find_first_not_of(' '));
  return least;
}

listing_row row_with(table_cell text) {
  listing_row row(at_text + 1);
  row[at_text] = std::move(text);
  return row;
}

listing_row row_of_figures(const model::explained_line& line,
                           const model::explained_launch& launch) {
  const model::line_figures& figures = line.figures;
  const double share = share_of(line, launch);
  const tone waste = share >= share_that_matters ? tone::bad : tone::caution;
  const auto excess = [&](double count, double ideal) -> table_cell {
    if (ideal <= 0 || count < 1.05 * ideal) return {};
    return {base::significant(count / ideal, 2) + "×", count >= 1.5 * ideal ? waste : tone::plain};
  };
  listing_row row = row_with({});
  if (share >= 0.005) row[at_time] = base::format_percent(share, 0);
  if (figures.instructions > 0) row[at_instructions] = base::format_amount(figures.instructions);
  if (figures.sectors > 0) row[at_sectors] = base::format_amount(figures.sectors);
  row[at_excess] = excess(figures.sectors, figures.ideal_sectors);
  row[at_conflicts] = excess(figures.wavefronts, figures.ideal_wavefronts);
  const double idle = figures.instructions > 0 ? figures.idle_lanes / 32 / figures.instructions : 0;
  // A line with few instructions owes its time to something else than its idle lanes.
  const bool is_busy = figures.instructions >= share_that_matters * launch.total.instructions;
  if (idle >= 0.05)
    row[at_idle] = {base::format_percent(idle, 0), idle >= 0.4 && is_busy ? waste : tone::plain};
  if (figures.local_bytes > 0) row[at_local] = {base::format_bytes(figures.local_bytes), waste};
  return row;
}

void add_instructions(table& listing, const model::explained_line& line, std::size_t indentation) {
  const auto add = [&](const char* kind, const std::string& text, double runs) {
    listing_row& row = listing.rows.emplace_back(
        row_with({std::string(indentation + 2, ' ') + text, tone::faint}));
    row[at_instructions] = {base::format_amount(runs), tone::faint};
    row[at_line] = {kind, tone::faint};
  };
  for (const model::listed_instruction& each : line.ptx) add("ptx", each.text, each.runs);
  for (const model::listed_instruction& each : line.sass)
    add("sass", fmt::format("{:04x}  {}", each.place, each.text), each.runs);
}

void add_file(table& listing, const lines_in_file& file, const source_file& source,
              const model::explained_launch& launch) {
  if (!source.flaw.empty()) {
    listing.rows.push_back(row_with({source.flaw, tone::caution}));
  } else if (file.lines.rbegin()->first > std::ssize(source.lines)) {
    listing.rows.push_back(row_with({"the file is shorter than what was compiled", tone::caution}));
  }
  const bool is_minor = !listing.group_starts.empty() && file.share < 2 * share_that_matters;
  const std::set<std::int64_t> numbers = numbers_to_show(file, source, is_minor ? 0 : 1);
  const std::size_t margin = common_indentation(numbers, source);
  std::int64_t previous = 0;
  for (const std::int64_t number : numbers) {
    if (previous > 0 && number > previous + 1 && !is_minor)
      listing.rows.emplace_back(row_with({}))[at_line] = {"⋮", tone::faint};
    previous = number;
    const auto found = file.lines.find(number);
    const model::explained_line* line = found != file.lines.end() ? found->second : nullptr;
    listing_row row = line != nullptr ? row_of_figures(*line, launch) : row_with({});
    // The mark is for output without colour.
    const bool wasteful = std::ranges::count(row, tone::bad, &table_cell::colour) > 0;
    row[at_line] = {(wasteful ? "! " : "") + (number > 0 ? std::to_string(number) : ""),
                    wasteful ? tone::bad : tone::faint};
    std::string_view text = number > 0 ? source.line(number) : "(code without a source line)";
    if (number > 0) text.remove_prefix(std::min(margin, text.size()));
    row[at_text] = {std::string(text), line != nullptr && number > 0 ? tone::plain : tone::faint};
    listing.rows.push_back(std::move(row));
    if (line != nullptr)
      add_instructions(listing, *line, std::min(text.find_first_not_of(' '), text.size()));
  }
}

}  // namespace

table listing_of(const model::explained_launch& launch, source_files& sources) {
  table listing{};
  for (const char* title :
       {"time", "instr", "sectors", "of ideal", "conflicts", "idle", "local", "line"}) {
    listing.columns.push_back({title, align::right});
  }
  listing.columns.push_back({"source"});
  const source_file none;
  for (const lines_in_file& file : by_file(launch)) {
    if (file.path.empty()) {
      add_file(listing, file, none, launch);
      continue;
    }
    if (listing.rows.empty()) {
      listing.columns.back().title = file.path;
    } else {
      listing.group_starts.push_back(listing.rows.size());
      listing.rows.push_back(row_with({file.path, tone::faint}));
    }
    add_file(listing, file, sources[file.path], launch);
  }
  return listing;
}

}  // namespace cuvette::detail::report
