// An experiment's own run(), here with fields as arguments.

#include <cuvette/experiment.cuh>
#include <cuvette/field.cuh>

#include "support/device.hpp"

__global__ void shift(cuvette::field_accessor<const float> in, cuvette::field_accessor<float> out) {
  if (out.valid()) out.get() = in.neighbour(1, 0, 0);
}

template <int Rows>
struct shifting : cuvette::experiment<shifting<Rows>> {
  static constexpr cuvette::default_sizes default_sizes{.gpu = 70, .cpu = 70};

  struct args {
    cuvette::field_view<const float> in;
    cuvette::field_view<float> out;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const cuvette::field_layout layout({.size = {n, 3, 1}, .components = 1, .ghost_layers = 1});
    return {memory.input<float>("in", layout), memory.output<float>("out", layout)};
  }

  static void reference(args a) {
    for (int y = 0; y < 3; ++y) {
      for (int x = 0; x < a.out.size().x; ++x) a.out(x, y, 0) = a.in(x + 1, y, 0);
    }
  }

  using cuvette::experiment<shifting>::run;
  static void run(args a, cuvette::stream_view stream) {
    const cuvette::box cells{{}, {a.out.size().x, Rows, 1}};
    cuvette::make_kernel(shift)(stream, a.in.over(cells), a.out.over(cells));
  }

  void setup() { ++setups; }
  void teardown() { ++teardowns; }

  int setups = 0;
  int teardowns = 0;
};

TEST_CASE("run() verifies an experiment in this process, between its setup and teardown") {
  if (!has_device()) return;
  shifting<3> right;
  right.run();
  CHECK(right.setups == 1);
  CHECK(right.teardowns == 1);
}

TEST_CASE("run() throws for a field with a row missing, or with a ghost row written") {
  if (!has_device()) return;
  shifting<2> too_few;
  check_mentions(thrown<cuvette::error>([&] { too_few.run(); }), "out(0, 2, 0) was never written");
  CHECK(too_few.teardowns == 1);
  check_mentions(thrown<cuvette::error>([] { shifting<4>().run(); }), "out(0, 3, 0) is wrong");
}
