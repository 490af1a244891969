#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("matmul/optimized takes its unguarded path when tiles divide the matrix") {
  const cuvette::case_result result =
      cuvette::run_case({.experiment = "matmul", .variant = "optimized", .axes = {"n=2^14"}});
  CHECK_MESSAGE(result.ok(), result.message);
}
