#include <doctest/doctest.h>

#include <cuvette/run_case.hpp>

TEST_CASE("gemm's tiles go through a whole band and a ragged one, which is too large to emulate") {
  if (!cuvette::gpu_available()) return;
  for (const char* variant : {"specialized", "optimized"}) {
    const cuvette::case_result result = cuvette::run_case(
        {.experiment = "gemm", .variant = variant, .axes = {"n=5345344"}, .on_gpu = true});
    CHECK_MESSAGE((result.ok() || result.status == cuvette::status::skipped), result.message);
  }
}
