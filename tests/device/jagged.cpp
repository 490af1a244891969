#include <cuvette/jagged.hpp>

#include "base/hash.hpp"
#include "support/errors.hpp"

TEST_CASE("a jagged array behaves as a vector of vectors, whatever is done to it") {
  cuvette::jagged<int, int> objects(1);
  std::vector<std::vector<int>> expected(1);
  for (int step = 0; step < 5000; ++step) {
    const std::uint64_t bits = cuvette::detail::base::random_bits(3, step);
    const std::size_t which = (bits >> 8) % expected.size();
    const std::size_t count = (bits >> 32) % 40;
    if (bits % 16 == 0) {
      objects.resize(count + 1);
      expected.resize(count + 1);
    } else if (bits % 16 < 4) {
      objects[which].resize(count);
      expected[which].resize(count);
    } else if (bits % 16 == 4) {
      objects[which].reserve(count);
    } else {
      objects[which].push_back(step);
      expected[which].push_back(step);
    }
    if (step % 100 != 99) continue;
    REQUIRE(objects.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const auto values = objects[i].values();
      CHECK(std::vector(values.begin(), values.end()) == expected[i]);
    }
  }
}

TEST_CASE("a jagged array refuses an index past its end") {
  cuvette::jagged<int, float> objects(2);
  check_mentions(thrown<cuvette::usage_error>([&] { objects[2]; }), "index 2 is past a size of 2");
  check_mentions(thrown<cuvette::usage_error>([&] { objects[1].get(0); }), "past a size of 0");
}
