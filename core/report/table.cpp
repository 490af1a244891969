#include "report/table.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/process.hpp"
#include "base/text.hpp"

namespace cuvette::detail::report {
namespace {

/// Takes a column that is too wide out of `used`, and gives each row the text to stand above it.
std::vector<std::string> take_headings(const table& content, const std::vector<std::size_t>& widths,
                                       std::vector<std::size_t>& used) {
  constexpr std::size_t widest = 60;
  std::vector<std::string> titles(content.rows.size());
  const auto wide = std::ranges::find_if(
      used, [&](std::size_t i) { return content.columns[i].may_head && widths[i] > widest; });
  if (wide == used.end()) return titles;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const std::string& text = content.rows[i][*wide].text;
    if (i > 0 && text == content.rows[i - 1][*wide].text) continue;
    // A blank within a group repeats the text of the group's first row.
    titles[i] = text.empty() && content.group_starts.empty() ? "no axes" : text;
  }
  used.erase(wide);
  return titles;
}

}  // namespace

std::string paint(const std::string& text, tone colour, bool coloured) {
  constexpr std::array codes{"0", "32", "1;31", "33", "2", "1"};
  if (!coloured || colour == tone::plain || text.empty()) return base::printable(text);
  return fmt::format("\x1B[{}m{}\x1B[0m", codes.at(static_cast<std::size_t>(colour)),
                     base::printable(text));
}

const char* class_of(tone colour) {
  constexpr std::array names{"", "good", "bad", "caution", "faint", "strong"};
  return names.at(static_cast<std::size_t>(colour));
}

std::string escape_markdown(const std::string& text) {
  std::string escaped;
  for (const char c : base::printable(text)) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += fmt::format("&#{};", int{c});
      continue;
    }
    if (std::string_view("\\`*_[]|~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

bool wants_colour(int descriptor) {
  return isatty(descriptor) != 0 && base::environment("NO_COLOR").empty() &&
         base::environment("TERM") != "dumb";
}

std::vector<std::size_t> table::used_columns() const {
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (std::ranges::any_of(rows, [&](const auto& row) { return !row.at(i).text.empty(); })) {
      used.push_back(i);
    }
  }
  return used;
}

std::string table::to_text(bool coloured) const {
  std::vector<std::size_t> used = used_columns();
  std::vector<table_cell> header;
  std::vector<std::size_t> widths;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    header.emplace_back(columns[i].title, tone::faint);
    widths.push_back(base::display_width(columns[i].title));
    for (const auto& row : rows)
      widths[i] = std::max(widths[i], base::display_width(row.at(i).text));
  }
  const std::vector<std::string> titles = take_headings(*this, widths, used);
  const auto line = [&](const std::vector<table_cell>& cells) {
    std::string text;
    for (const std::size_t i : used) {
      const std::string padding(widths[i] - base::display_width(cells[i].text), ' ');
      const std::string painted = paint(cells[i].text, cells[i].colour, coloured);
      text += (columns[i].side == align::right ? padding + painted : painted + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text + '\n';
  };
  std::string text = rows.empty() ? "" : line(header);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!titles[i].empty()) {
      text += fmt::format("\n{}:\n", base::printable(titles[i]));
    } else if (i > 0 && std::ranges::binary_search(group_starts, i)) {
      text += '\n';
    }
    text += line(rows[i]);
  }
  if (!notes.empty()) text += fmt::format("\n{}:\n", notes_title);
  for (const table_cell& note : notes)
    text += fmt::format("  {}\n", paint(note.text, note.colour, coloured));
  return text;
}

std::string table::to_markdown() const {
  const std::vector<std::size_t> used = used_columns();
  const auto line = [&](const auto& cell_at) {
    std::string text = "|";
    for (const std::size_t i : used) text += fmt::format(" {} |", cell_at(i));
    return text + '\n';
  };
  if (rows.empty()) return "";
  std::string text = line([&](std::size_t i) { return escape_markdown(columns[i].title); });
  text += line([&](std::size_t i) { return columns[i].side == align::right ? "--:" : "---"; });
  for (const auto& row : rows)
    text += line([&](std::size_t i) { return escape_markdown(row[i].text); });
  if (!notes.empty()) text += fmt::format("\n{}:\n\n", notes_title);
  for (const table_cell& note : notes) text += fmt::format("- {}\n", escape_markdown(note.text));
  return text;
}

}  // namespace cuvette::detail::report
