#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cuvette::detail::report {

enum class tone : std::uint8_t { plain, good, bad, caution, faint, strong };
enum class align : std::uint8_t { left, right };

struct table_cell {
  table_cell(std::string content = "", tone shade = tone::plain)
      : text(std::move(content)), colour(shade) {}
  table_cell(const char* content) : table_cell(std::string(content)) {}

  std::string text;
  tone colour;
};

struct table_column {
  std::string title;
  align side = align::left;
  bool may_head = false;  ///< if too wide for a terminal, its texts stand above their rows
};

/// A column without any text is left out of both renderings.
struct table {
  std::vector<table_column> columns;
  std::vector<std::vector<table_cell>> rows{};
  std::vector<std::size_t> group_starts{};  ///< rows that a terminal sets apart, in rising order
  std::string notes_title{};
  std::vector<table_cell> notes{};  ///< lines below the rows
  bool omits_advice = false;        ///< from the remarks that follow, as it would be on losers too

  /// The places of the columns that have any text.
  std::vector<std::size_t> used_columns() const;

  std::string to_text(bool coloured) const;
  std::string to_markdown() const;
};

/// Makes text safe for a terminal, and colours it if asked to.
std::string paint(const std::string& text, tone colour, bool coloured);

/// Its class in report.css.
const char* class_of(tone colour);

/// Text that Markdown shows as it is, on one line.
std::string escape_markdown(const std::string& text);

/// Whether a descriptor is a terminal whose user has not opted out of colour.
bool wants_colour(int descriptor);

}  // namespace cuvette::detail::report
