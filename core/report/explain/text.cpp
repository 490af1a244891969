#include <algorithm>

#include "base/text.hpp"
#include "report/explain/document.hpp"

namespace cuvette::detail::report {
namespace {

constexpr std::size_t page_width = 120;
constexpr std::size_t section_margin = 2;
constexpr std::size_t label_width = 11;

/// Breaks at spaces, and within a word never: it may be a path that a terminal links.
std::vector<std::string> wrapped(const std::string& text, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : base::split(text, ' ')) {
    if (lines.empty() || base::display_width(lines.back() + word) >= width) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  return lines;
}

std::string with_margin(const std::string& block) {
  std::vector<std::string> lines = base::split(block, '\n');
  for (std::string& line : lines) {
    if (!line.empty()) line.insert(0, section_margin, ' ');
  }
  return base::join(lines, "\n");
}

std::string facts_text(const std::vector<fact>& facts, bool coloured) {
  constexpr std::size_t hanging = 2;
  std::string text;
  for (const auto& [label, said] : facts) {
    std::string start =
        paint(label, tone::faint, coloured) + std::string(label_width - label.size(), ' ');
    for (const std::string& line :
         wrapped(said.text, page_width - section_margin - label_width - hanging)) {
      text += start + paint(line, said.colour, coloured) + '\n';
      start.assign(label_width + hanging, ' ');
    }
  }
  return text;
}

/// What the figures leave to the source.
std::size_t room_for_source(const table& listing) {
  constexpr std::size_t least_room = 60;
  std::size_t taken = section_margin;
  for (const std::size_t column : listing.used_columns()) {
    if (column + 1 == listing.columns.size()) break;
    std::size_t width = listing.columns[column].title.size();
    for (const auto& row : listing.rows)
      width = std::max(width, base::display_width(row[column].text));
    taken += width + 2;
  }
  return page_width - std::min(taken, page_width - least_room);
}

/// Takes what does not fit off a line, from a space on. Empty if all fits, or no space is near.
std::string take_overflow(std::string& line, std::size_t room) {
  constexpr std::size_t hanging = 4;
  if (base::display_width(line) <= room) return "";
  const std::size_t indentation = line.find_first_not_of(' ');
  const std::size_t space = cut_to(line, room).rfind(' ');
  if (space == std::string::npos || space < std::max(room / 2, indentation + hanging)) return "";
  std::string rest = std::string(indentation + hanging, ' ') + line.substr(space + 1);
  line.resize(space);
  return rest;
}

/// A line that ran gets a second row if need be, since its end may be what costs. No file's name
/// is cut.
table fitted(const table& listing) {
  const std::size_t room = room_for_source(listing);
  table narrow{listing.columns};
  for (std::size_t i = 0; i < listing.rows.size(); ++i) {
    table_cell& source = narrow.rows.emplace_back(listing.rows[i]).back();
    if (std::ranges::binary_search(listing.group_starts, i)) {
      narrow.group_starts.push_back(narrow.rows.size() - 1);
      continue;
    }
    const std::string rest = source.colour == tone::plain ? take_overflow(source.text, room) : "";
    source.text = cut_to(source.text, room);
    if (!rest.empty()) narrow.rows.emplace_back(narrow.columns.size()).back() = cut_to(rest, room);
  }
  return narrow;
}

std::string section_text(const section& part, bool coloured) {
  std::vector<std::string> blocks;
  for (const passage& each : part.passages) {
    blocks.insert(blocks.end(), {facts_text(each.facts, coloured), each.figures.to_text(coloured),
                                 fitted(each.listing).to_text(coloured)});
  }
  std::erase(blocks, "");
  return paint(part.title, tone::strong, coloured) + '\n' + with_margin(base::join(blocks, "\n"));
}

}  // namespace

std::string to_text(const document& whole, bool coloured) {
  std::vector<std::string> blocks{base::printable(whole.headline) + '\n',
                                  whole.overview.to_text(coloured)};
  for (const auto* sections : {&whole.cases, &whole.differences}) {
    for (const section& each : *sections) {
      if (each.is_chosen) blocks.push_back(section_text(each, coloured));
    }
  }
  std::string& closing = blocks.emplace_back();
  for (const table_cell& each : whole.remarks)
    closing += paint(each.text, each.colour, coloured) + '\n';
  const auto shown = std::ranges::count_if(whole.cases, &section::is_chosen);
  if (shown < std::ssize(whole.cases)) {
    closing += fmt::format(
        "{} of {} cases {} shown in full; name a variant or narrow -a for another, or take all "
        "with "
        "-o FILE.html\n",
        shown, whole.cases.size(), shown == 1 ? "is" : "are");
  }
  std::erase(blocks, "");
  return base::join(blocks, "\n");
}

}  // namespace cuvette::detail::report
