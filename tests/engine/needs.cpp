#include "engine/needs.hpp"

#include <doctest/doctest.h>

using cuvette::architecture;
using cuvette::detail::engine::unmet_need;

static_assert(architecture("90a").offers("80") && architecture("80").offers("80"));
static_assert(!architecture("75").offers("80") && architecture("120").offers("90"));
static_assert(!architecture("90").offers("90a") && !architecture("100a").offers("90a"));
static_assert(architecture("103a").offers("100f") && architecture("100f").offers("100f"));
static_assert(!architecture("120f").offers("100f") && !architecture("100").offers("100f"));
static_assert(!architecture("100f").offers("100a") && !architecture("100f").offers("103f"));

TEST_CASE("a need that the loaded code meets is no reason to skip") {
  CHECK(unmet_need("80", 90, "80") == "");
  CHECK(unmet_need("90a", 90, "90a") == "");
  CHECK(unmet_need("90a", 0, "90a") == "");
}

TEST_CASE("a GPU that cannot meet a need is named, whatever the code was compiled for") {
  CHECK(unmet_need("80", 75, "75") == "needs sm_80 or later, but this GPU is sm_75");
  CHECK(unmet_need("90a", 86, {}) == "needs sm_90a, but this GPU is sm_86");
  CHECK(unmet_need("90a", 100, "100a") == "needs sm_90a, but this GPU is sm_100");
}

TEST_CASE("where another build would meet a need, the reason says which") {
  CHECK(unmet_need("90a", 90, "90") ==
        "needs sm_90a, but was compiled for sm_90; build it with --arch 90a or "
        "-Dgpu_architectures=90a");
  CHECK(unmet_need("80", 100, {}) ==
        "needs sm_80 or later, but was not compiled for this GPU; build it with --arch 100 or "
        "-Dgpu_architectures=100");
  CHECK(unmet_need("80", 0, "75") ==
        "needs sm_80 or later, but was compiled for sm_75; build it with --arch 80 or "
        "-Dgpu_architectures=80");
}
