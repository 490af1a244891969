#include "base/json.hpp"
#include "base/scratch_folder.hpp"
#include "report/explain/data.hpp"
#include "report/explain/document.hpp"
#include "results/metric.hpp"
#include "support/errors.hpp"
#include "support/explanations.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::report;

namespace {

std::string text_of(const model::explained_run& all) {
  source_files sources;
  return to_text(document_of(all, sources), false);
}

base::json data_of(const model::explained_run& all) {
  source_files sources;
  return base::json::parse(to_json(all, sources));
}

/// Its bank conflicts take `ns`, beside 1 µs of DRAM.
model::explained_launch with_conflicts(double ns, double dram_share_ns) {
  model::explained_launch launch = launch_of("k", ns + dram_share_ns);
  launch.limiter = "L1/shared";
  launch.terms = {{"L1/shared", ns, ns}, {"DRAM", 1000, dram_share_ns}};
  launch.total.wavefronts = 10 * ns;
  return launch;
}

}  // namespace

TEST_CASE("a case opens with its time, limiter, occupancy, doubts and what to try") {
  model::explained_launch launch = with_conflicts(3900, 100);
  launch.occupancy = 0.5;
  launch.occupancy_bound = "registers";
  launch.suggestions = {{"bank conflicts", "pad the rows", "k.cu", 7, 2.5}};
  model::explained_run all = predicted_run();
  add_case(all, "baseline", 1, {launch});
  all.predicted.cases[0].predicted = {.machine = "",
                                      .params = {},
                                      .time_ns = 4000,
                                      .limiter = "",
                                      .advice = "unsaid",
                                      .low_ns = 3000,
                                      .high_ns = 5000,
                                      .doubts = {"textures", "clusters"}};
  CHECK(text_of(all) == R"(Predicted for a GPU, not measured or verified

copy/baseline n=1
  predicted  4.000 µs (3.000 µs to 5.000 µs)
  doubts     textures
             clusters
  kernel     k: 1000 blocks of 256 threads, 32 registers
  limiter    L1/shared 3.900 µs; then DRAM 1.000 µs
  occupancy  50%, bound by registers
  work       8.00k instructions, DRAM 1 MiB
  try        k.cu:7: pad the rows (expect 2.50× faster)

  time  instr  sectors  line  nowhere.cu
                              the file is not there
  100%  8.00k    4.00k     7
)");
  all.measured = gpu_run({timed("baseline", 1, 8000)});
  check_mentions(text_of(all), "on a GPU: 2.00× slower than predicted, and outside the range");
  all.measured = gpu_run({broken("baseline", 1)});
  check_mentions(text_of(all), "on the GPU, copy/baseline n=1: ");
}

TEST_CASE("counters stand side by side where both kinds are known") {
  using namespace results::metric;
  model::explained_run all = predicted_run();
  add_case(all, "baseline", 1, {launch_of("k", 1000)});
  all.predicted.cases[0].predicted->counters = {{instructions, 8000},
                                                {load_sectors, 70},
                                                {red_sectors, 0},
                                                {dram_read, 2048},
                                                {dram_written, 0}};
  all.measured = gpu_run({timed("baseline", 1, 1000)});
  CHECK(text_of(all).find("emulated") == std::string::npos);
  all.measured->cases[0].counters = {
      {instructions, 8000}, {red_sectors, 0}, {dram_read, 4096}, {dram_written, 64}};
  check_mentions(text_of(all), R"(
  counter       emulated  measured
  instructions     8.00k     8.00k
  DRAM read        2 KiB     4 KiB  2.00× more
  DRAM written       0 B      64 B

)");
  CHECK(data_of(all)["cases"][0]["measured"]["counters"][dram_read] == 4096);
}

TEST_CASE("repeats of a kernel add up, and a gain is that of the whole case") {
  model::explained_launch small = launch_of("pass", 1000);
  small.blocks = 4;
  small.suggestions = {{"sectors", "for the small", "k.cu", 7, 2}};
  small.lines[0].sass = {{16, "EXIT", 5}};
  model::explained_launch large = launch_of("pass", 3000);
  large.suggestions = {{"sectors", "for the large", "k.cu", 7, 2}};
  large.lines[0].sass = {{0, "LDG", 1}, {16, "EXIT", 2}};
  const auto kernels = fold_launches({small, launch_of("", 6000), large}, 10'000);
  REQUIRE(kernels.size() == 2);
  const explained_kernel& pass = kernels[0];
  CHECK((pass.launches == 2 && pass.blocks == 1000 && pass.all_blocks == 1004));
  CHECK((pass.time_ns == 4000 && pass.terms.at(0).share_ns == 4000));
  CHECK(pass.lines.at(0).figures.sectors == 8000);
  CHECK(pass.lines.at(0).sass.at(1).runs == 7);
  REQUIRE(pass.suggestions.size() == 1);
  CHECK(pass.suggestions[0].text == "for the large");
  CHECK(pass.suggestions[0].speedup == doctest::Approx(1.25));
}

TEST_CASE("two variants differ by the term that moved, and by the figure behind it") {
  model::explained_run all = predicted_run();
  add_case(all, "padded", 1, {with_conflicts(200, 800)});
  add_case(all, "baseline", 1, {with_conflicts(3900, 100)});
  const std::string text = text_of(all);
  check_mentions(text, R"(copy n=1: padded against baseline
  predicted  4.00× faster: 4.000 µs → 1.000 µs
  because    L1/shared 3.900 µs → 200 ns, with wavefronts 39.0k → 2.00k (100% of the difference)
)");
  check_mentions(text, "wavefronts        39.0k      2.00k  19.5× less\n");
  const base::json change = data_of(all).at("differences").at(0);
  CHECK((change["before"] == 1 && change["after"] == 0 && change["speedup"] == 4));
  CHECK(change["causes"].at(0)["figures"] == base::json::array({"wavefronts"}));
}

TEST_CASE("a term whose share alone has moved is no cause, and alike times have none") {
  model::explained_run all = predicted_run();
  add_case(all, "baseline", 1, {with_conflicts(200, 800)});
  add_case(all, "worse", 1, {with_conflicts(900, 1000)});
  add_case(all, "twin", 1, {with_conflicts(205, 800)});
  const base::json changes = data_of(all).at("differences");
  REQUIRE(changes.at(0)["causes"].size() == 1);
  CHECK(changes[0]["causes"][0]["term"] == "L1/shared");
  CHECK(changes[0]["causes"][0]["after_ns"] == 900);
  CHECK(changes.at(1)["causes"].empty());
  check_mentions(text_of(all), "twin against baseline\n  predicted  as fast");
  check_mentions(text_of(all), "  changes    wavefronts 2.00k → 9.00k\n");
}

TEST_CASE("of many cases, a terminal gets all in a table and each variant's longest in full") {
  model::explained_run all = predicted_run();
  for (std::int64_t n = 1; n <= 20; ++n) {
    for (const char* variant : {"baseline", "wide"})
      add_case(all, variant, n, {launch_of("k", n == 13 ? 9000 : 1000)});
  }
  const std::string text = text_of(all);
  std::vector<std::string> titles = base::split(text, '\n');
  std::erase_if(titles, [](const std::string& line) { return !line.starts_with("copy"); });
  REQUIRE(titles.size() == 43);
  CHECK(titles[40] == "copy/baseline n=13");
  CHECK(titles[42] == "copy n=13: wide against baseline");
  check_mentions(text, "2 of 40 cases are shown in full");
  CHECK(data_of(all).at("differences").size() == 20);
}

TEST_CASE("long lines and long advice fit a terminal") {
  const base::scratch_folder folder;
  base::write_file(folder.file("a.cu"),
                   std::string(300, 'x') + '\n' + std::string(80, 'y') + " = in[stride * i];");
  model::explained_launch launch = launch_of("k", 1000);
  launch.lines = {{folder.file("a.cu"), 1, launch.total}, {folder.file("a.cu"), 2}};
  launch.suggestions = {{"kind", base::join(std::vector<std::string>(70, "wörd"), " ")}};
  model::explained_run all = predicted_run();
  add_case(all, "baseline", 1, {launch});
  std::size_t widest = 0;
  for (const std::string& line : base::split(text_of(all), '\n'))
    widest = std::max(widest, base::display_width(line));
  CHECK(widest == 120);
  check_mentions(text_of(all), "y =\n" + std::string(34, ' ') + "in[stride * i];\n");
  CHECK(data_of(all)["cases"][0]["kernels"][0]["lines"][0]["source"] == std::string(300, 'x'));
}
