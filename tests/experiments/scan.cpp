#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("scan takes more tiles than one look back covers, and three levels of blocks") {
  for (const char* variant : {"baseline", "chained", "optimized"}) {
    const cuvette::case_result result =
        cuvette::run_case({.experiment = "scan", .variant = variant, .axes = {"n=300001"}});
    CHECK_MESSAGE(result.ok(), variant, ": ", result.message);
  }
}
