#include "results/case_id.hpp"

#include <doctest/doctest.h>

using namespace cuvette::detail::results;

TEST_CASE("a case is the same whatever the order of its axes or the spelling of their numbers") {
  const case_id id{"copy", "wide", {{"n", 1024}, {"scale", 0.5}}};
  const case_id respelt{"copy", "wide", {{"scale", 0.5}, {"n", 1024.0}}};
  CHECK(id == respelt);
  CHECK(case_id::hash{}(id) == case_id::hash{}(respelt));
  CHECK_FALSE(id == case_id{"copy", "wide", {{"n", 1024}}});
  CHECK_FALSE(id == case_id{"copy", "narrow", id.params});
}

TEST_CASE("floats keep the spelling that stored digests were made from") {
  using namespace std::string_literals;
  CHECK(case_id{"e", "v", {{"x", 0.0001}}}.canonical() == "e\0v\0x\0001e-04"s);
}

TEST_CASE("the closest baseline shares the block size, and lacks the constants") {
  std::vector<std::string> titles;
  for (const case_id& each :
       case_id{"e", "v", {{"n", 5}, {"tile", 2}, {"blocksize", 64}}}.possible_baselines()) {
    titles.push_back(each.title());
  }
  CHECK(titles.at(2) == "e/baseline n=5 blocksize=64");
  CHECK(titles.at(3) == "e/baseline n=5");
  CHECK(case_id{"e", "baseline", {}}.possible_baselines().empty());
}
