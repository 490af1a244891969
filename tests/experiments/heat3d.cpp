#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("heat3d/optimized has several tiles each way, and a last pass of fewer steps") {
  for (const char* n : {"n=216000", "n=200000"}) {  // widths of 60 and 59
    const cuvette::case_result result =
        cuvette::run_case({.experiment = "heat3d", .variant = "optimized", .axes = {n, "steps=5"}});
    CHECK_MESSAGE(result.ok(), result.message);
  }
}
