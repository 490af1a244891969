#include "report/explain/listing.hpp"

#include <sys/stat.h>

#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "support/errors.hpp"
#include "support/explanations.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::report;
using texts = std::vector<std::string>;

namespace {

/// Line N reads "lineN", after an indentation.
std::string numbered_file(const base::scratch_folder& folder, const std::string& name, int count) {
  std::string content;
  for (int i = 1; i <= count; ++i) content += fmt::format("    line{}\n", i);
  base::write_file(folder.file(name), content);
  return folder.file(name);
}

table listed(const std::vector<model::explained_line>& lines,
             source_files sources = source_files()) {
  model::explained_launch launch = launch_of("k", 1000);
  launch.lines = lines;
  return listing_of(launch, sources);
}

texts column(const table& listing, const std::string& title) {
  const std::size_t i =
      std::ranges::find(listing.columns, title, &table_column::title) - listing.columns.begin();
  texts cells;
  for (const auto& row : listing.rows) cells.push_back(row.at(i).text);
  return cells;
}

}  // namespace

TEST_CASE("source lines are numbered as a compiler does, whatever ends them") {
  CHECK(displayable_lines("\uFEFFa\r\nb\n\r\nc\rd") == texts{"a", "b", "", "c", "d"});
  CHECK(displayable_lines("").empty());
  CHECK(displayable_lines("\tµ\tb \t\f\n") == texts{"    µ   b"});
}

TEST_CASE("a source line can neither drive a terminal nor break UTF-8") {
  const std::string null(1, '\0');
  for (const std::string& bad : texts{"\x1B", null, "\x7F", "\u009B", "\xE9", "\x80", "\u2028"})
    CHECK(displayable_lines("a" + bad + "z") == texts{"a\uFFFDz"});
  CHECK(displayable_lines("\xC0\x9B\xE2\x82") == texts{"\uFFFD\uFFFD\uFFFD\uFFFD"});
  CHECK(displayable_lines("π ≈ 3 😀") == texts{"π ≈ 3 😀"});
  CHECK(base::display_width(displayable_lines(std::string(1 << 20, 'x')).at(0)) == 400);
  CHECK(cut_to("µµµµ", 4) == "µµµµ");
  CHECK(cut_to("µµµµµ", 4) == "µµµ…");
}

TEST_CASE("a listing has the lines that ran, their neighbours, and a mark for each long gap") {
  const base::scratch_folder folder;
  const std::string file = numbered_file(folder, "a.cu", 30);
  const table listing = listed({{file, 1}, {file, 6}, {file, 30}});
  CHECK(column(listing, "line") == texts{"1", "2", "3", "4", "5", "6", "7", "⋮", "29", "30"});
  CHECK(column(listing, file).at(5) == "line6");
}

TEST_CASE("a figure is blank unless it says something, and waste that costs time is marked") {
  const base::scratch_folder folder;
  const std::string file = numbered_file(folder, "a.cu", 4);
  const table listing = listed(
      {{file, 1, {.instructions = 999.7, .sectors = 40, .ideal_sectors = 40, .time_ns = 300}},
       {file, 2, {.sectors = 32e6, .ideal_sectors = 4e6, .time_ns = 690}},
       {file, 3, {.wavefronts = 64, .ideal_wavefronts = 2, .time_ns = 1}},
       {file, 4, {.instructions = 10, .idle_lanes = 160, .local_bytes = 2048, .time_ns = 9}}});
  CHECK(column(listing, "time") == texts{"30%", "69%", "", "1%"});
  CHECK(column(listing, "instr") == texts{"1.00k", "", "", "10"});
  CHECK(column(listing, "sectors") == texts{"40", "32.0M", "", ""});
  CHECK(column(listing, "of ideal") == texts{"", "8.0×", "", ""});
  CHECK(column(listing, "conflicts") == texts{"", "", "32×", ""});
  CHECK(column(listing, "idle") == texts{"", "", "", "50%"});
  CHECK(column(listing, "local") == texts{"", "", "", "2 KiB"});
  CHECK(column(listing, "line") == texts{"1", "! 2", "3", "4"});
}

TEST_CASE("the file that takes the most time comes first, and instructions follow their line") {
  const base::scratch_folder folder;
  const std::string header = numbered_file(folder, "a.cuh", 9);
  const std::string file = numbered_file(folder, "b.cu", 1);
  const table listing =
      listed({{"", 0, {.time_ns = 500}},
              {header, 5, {.time_ns = 10}},
              {file, 1, {.time_ns = 490}, {{70, "ret;", 3}}, {{0x1a0, "EXIT", 4}}}});
  CHECK(column(listing, file) ==
        texts{"line1", "  ret;", "  01a0  EXIT", header, "line5", "(code without a source line)"});
  CHECK(column(listing, "instr") == texts{"", "3", "4", "", "", ""});
  CHECK(listing.group_starts == std::vector<std::size_t>{3});
}

TEST_CASE("a file that is missing, changed or endless keeps its figures, and says what is wrong") {
  const base::scratch_folder folder;
  const std::string file = numbered_file(folder, "a.cu", 2);
  REQUIRE(mkfifo(folder.file("pipe").c_str(), 0600) == 0);
  for (const std::string& absent : {folder.file("gone.cu"), folder.file("pipe")}) {
    const table listing = listed({{absent, 7, {.instructions = 5}}});
    CHECK(column(listing, absent) == texts{"the file is not there", ""});
    CHECK(column(listing, "instr") == texts{"", "5"});
  }
  check_mentions(listed({{file, 3}}).to_text(false), "shorter than what was compiled");
  const auto written = std::filesystem::last_write_time(file);
  CHECK(column(listed({{file, 1}}, source_files(written)), file) == texts{"line1", "line2"});
  check_mentions(
      listed({{file, 1}}, source_files(written - std::chrono::seconds(1))).to_text(false),
      "newer than its build");
}
