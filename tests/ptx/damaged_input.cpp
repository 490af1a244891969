// Seeded fuzzing of the readers of fatbins and PTX. The only way for them to fail is `unsupported`.

#include <doctest/doctest.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/memory.hpp"
#include "ptx/syntax/fatbin.hpp"
#include "support/errors.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::ptx;

namespace {

/// CUVETTE_FUZZ multiplies the trials, for a run under a sanitizer.
int trials(int usual) { return usual * std::stoi('0' + base::environment("CUVETTE_FUZZ")) + usual; }

std::size_t below(std::size_t bound) {
  static std::uint64_t draws = 0;
  return base::random_bits(13, draws++) % bound;
}

/// Returns how many functions it decoded.
int decode_all(std::string text) {
  const module file(std::move(text));
  static const u64 arguments =
      device_memory::instance().allocate(1 << 15, memory_kind::device, "").where.address;
  int count = 0;
  for (const auto& [name, each] : file.functions) {
    if (each.body == 0 || parameter_offsets(each).back() > 1 << 15) continue;
    program code(file, each, known_instructions(), [](std::string_view) { return 4096; }, arguments,
                 {count % 2 == 0, count % 3 == 0});
    count += code.entry().code->code.empty() ? 0 : 1;
  }
  return count;
}

/// Whether it is read, and not refused.
bool is_read(const auto& read) try {
  read();
  return true;
} catch (const simt::unsupported&) {
  return false;
}

}  // namespace

TEST_CASE("a damaged fatbin is read or refused") {
  const std::string whole = base::read_file(CUVETTE_FATBIN);
  const device_code code = read_fatbin(whole, 90);
  CHECK(code.kernels.at("_Z5storePi").registers > 0);
  const std::size_t cubin = whole.find("\177ELF");
  int read = 0;
  for (int trial = 0; trial < trials(3000); ++trial) {
    std::string image = whole.substr(0, trial % 10 == 0 ? below(whole.size()) + 1 : whole.size());
    // Most of what is looked at lies at the two starts and at the end.
    for (int change = 0; change < 3; ++change) {
      const std::array places{below(128), cubin + below(64), whole.size() - below(6000),
                              below(whole.size())};
      image[places[below(places.size())] % image.size()] =
          static_cast<char>(below(2) == 0 ? 0xFF : below(256));
    }
    read += is_read([&] { read_fatbin(image, 90); }) ? 1 : 0;
  }
  CHECK(read > 0);
  CHECK(read < trials(3000));
}

TEST_CASE("damaged PTX is read or refused") {
  const std::string whole = read_fatbin(base::read_file(CUVETTE_FATBIN), 90).text;
  CHECK(decode_all(whole) >= 6);
  constexpr std::string_view marks = "{}[]();,.:@!|<>+-\"%0 9";
  int read = 0;
  for (int trial = 0; trial < trials(1000); ++trial) {
    std::string text = whole;
    const std::size_t at = below(text.size());
    const std::array<std::string, 4> patches{"",
                                             {marks[below(marks.size())]},
                                             "99999999999",
                                             whole.substr(below(whole.size()), below(40))};
    text.replace(at, trial % 20 == 0 ? text.size() : below(8), patches[below(patches.size())]);
    read += is_read([&] { decode_all(text); }) ? 1 : 0;
  }
  CHECK(read > 0);
  CHECK(read < trials(1000));
}

TEST_CASE("bad PTX is refused with its line") {
  const std::string start = ".version 8.0\n.target sm_90\n.address_size 64\n";
  const auto refusal = [](const std::string& text) {
    return thrown<simt::unsupported>([&] { decode_all(text); });
  };
  check_mentions(refusal("hello"), "line 1 of the PTX: '.version' is missing");
  check_mentions(refusal(start + ".entry k() {\n add.s32 %r1 %r2;\n}"),
                 "line 5 of the PTX: ';' is missing");
  check_mentions(
      refusal(start + ".entry k() " + std::string(100'000, '{') + std::string(100'000, '}')),
      "nested too deeply");
  check_mentions(refusal(start + ".global .b8 x[99999999999999];"), "a number is over");
}
