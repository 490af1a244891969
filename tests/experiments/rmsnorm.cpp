#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("rmsnorm/optimized takes rows that fill the registers, and longer ones") {
  for (const char* cols : {"cols=8193", "cols=32768", "cols=32775", "cols=70001"}) {
    const cuvette::case_result result = cuvette::run_case(
        {.experiment = "rmsnorm", .variant = "optimized", .axes = {"rows=4", cols}});
    CHECK_MESSAGE(result.ok(), cols, ": ", result.message);
  }
}
