#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("matmul/pipelined has several of its larger tiles, with aligned rows and without") {
  for (const char* rows : {"rows=64", "rows=128"}) {
    for (const char* n : {"n=16641", "n=17424"}) {  // sides of 129 and 132
      const cuvette::case_result result =
          cuvette::run_case({.experiment = "matmul", .variant = "pipelined", .axes = {n, rows}});
      CHECK_MESSAGE(result.ok(), result.message);
    }
  }
}
