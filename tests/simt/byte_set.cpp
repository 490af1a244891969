#include "simt/byte_set.hpp"

#include <doctest/doctest.h>

#include "base/hash.hpp"

TEST_CASE("a set of bytes agrees with a flag for each") {
  constexpr std::size_t size = 70'000;  // more than two pages
  std::array<cuvette::detail::simt::byte_set, 2> sets;
  std::array<std::vector<bool>, 2> flags{std::vector<bool>(size), std::vector<bool>(size)};
  std::uint64_t draws = 0;
  const auto below = [&](std::size_t bound) {
    return cuvette::detail::base::random_bits(5, draws++) % bound;
  };
  for (int step = 0; step < 600; ++step) {
    const std::size_t count = below(step % 8 == 0 ? 3000 : 130);
    const std::size_t first = below(size - count);
    const std::size_t from = below(size - count);
    const std::size_t which = below(2);
    const std::size_t action = below(3);
    if (action == 0) sets[which].insert(first, count);
    if (action == 1) sets[which].erase(first, count);
    if (action == 2) sets[which].copy(first, sets[1 - which], from, count);
    for (std::size_t i = 0; i < count; ++i)
      flags[which][first + i] = action == 2 ? flags[1 - which][from + i] : action == 0;
  }
  std::optional<std::size_t> common;
  std::size_t wrong = 0;
  for (std::size_t i = size; i-- > 0;) {
    wrong += sets[0].contains(i) != flags[0][i] || sets[1].meets(i, 1) != flags[1][i] ? 1 : 0;
    if (flags[0][i] && flags[1][i]) common = i;
  }
  CHECK(wrong == 0);
  REQUIRE(common.has_value());
  CHECK(sets[0].first_in_common(sets[1]) == common);
}
