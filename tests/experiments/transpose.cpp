// An experiment's own cases, beside its automatic ones. A file is found by its name.

#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("transpose/optimized has whole tiles, and ragged ones along both sides") {
  const cuvette::case_result result =
      cuvette::run_case({.experiment = "transpose", .variant = "optimized", .axes = {"n=68000"}});
  CHECK_MESSAGE(result.ok(), result.message);
}
