#include "base/text.hpp"

#include <doctest/doctest.h>

#include <cuvette/detail/float16.hpp>

#include <cmath>

#include "base/process.hpp"
#include "base/units.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::base;

TEST_CASE("a suggestion names the close candidate, and no distant one") {
  const std::vector<std::string> names{"copy", "difference", "radius3"};
  CHECK(suggestion("diference", names) == "; did you mean 'difference'?");
  CHECK(suggestion("matmul", names).empty());
}

TEST_CASE("times and sizes get the unit that suits them") {
  CHECK(format_time(12400) == "12.40 µs");
  CHECK(format_time(999'990) == "1.000 ms");
  CHECK(format_bytes(48 * 1024) == "48 KiB");
  CHECK(format_count(1 << 20) == "2^20");
  CHECK(format_count(1001) == "1001");
}

TEST_CASE("printable text holds no control character") {
  const std::string text = printable("a\x1B[31m\nb");
  CHECK(text.find_first_of("\x1B\n") == std::string::npos);
  CHECK(text.front() == 'a');
  CHECK(text.back() == 'b');
}

TEST_CASE("a quoted word comes through a shell unchanged") {
  for (const std::string word :
       {"plain", "", "two words", "it's", "$(false)`false`", "a\nb", "*", "~", "\\"}) {
    CHECK(capture({.words = {"sh", "-c", "printf %s " + shell_quoted(word)}}).output == word);
  }
}

TEST_CASE("every 16-bit float survives a trip through float") {
  int changed = 0;
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const float half = half_to_float(bits);
    const float bfloat = bfloat16_to_float(bits);
    changed += !std::isnan(half) && float_to_half(half) != bits ? 1 : 0;
    changed += !std::isnan(bfloat) && float_to_bfloat16(bfloat) != bits ? 1 : 0;
  }
  CHECK(changed == 0);
  CHECK(half_to_float(float_to_half(2049)) == 2048);  // a tie goes to even
  CHECK(std::isinf(half_to_float(float_to_half(65520))));
}
