#include "model/warp_chain.hpp"

#include <doctest/doctest.h>

using namespace cuvette::detail::model;
using cuvette::detail::results::machine_instruction;

namespace {

constexpr int load_cycles = 500;

/// Any instruction with a scoreboard is a load.
double life_of(const std::vector<machine_instruction>& code) {
  const std::vector<instruction_delays> delays(code.size(), {.result = load_cycles});
  double cycles = 0;
  for (const chain_link& link : follow_chain(code, delays)) cycles += link.cycles;
  return cycles;
}

machine_instruction loading(int board, double runs = 1) {
  return {.result_board = board, .longest_runs = runs};
}
machine_instruction using_board(int board, double runs = 1) {
  return {.waits_for = 1U << board, .longest_runs = runs};
}
machine_instruction working(int cycles, double runs, int loop_start = machine_instruction::none) {
  return {.stall = cycles, .loop_start = loop_start, .longest_runs = runs};
}

}  // namespace

TEST_CASE("loads travel together unless one is used before the next") {
  CHECK(life_of({loading(0), loading(1), using_board(0), using_board(1)}) == load_cycles + 2);
  CHECK(life_of({loading(0), using_board(0), loading(1), using_board(1)}) == 2 * load_cycles + 2);
}

TEST_CASE("an inner loop hides a load by all its turns") {
  CHECK(life_of({loading(0), working(10, 20, 1), using_board(0)}) == load_cycles + 1);
  CHECK(life_of({loading(0), working(10, 80, 1), using_board(0)}) == 802);
}

TEST_CASE("a load for the next turn is waited for in every turn") {
  const double life = life_of({using_board(0, 100), loading(0, 100), working(100, 100, 0)});
  CHECK(life == 100 * (load_cycles + 1));
}

TEST_CASE("a pipeline of copies divides their wait by its depth") {
  for (const int pending : {0, 1, 3}) {
    const machine_instruction wait{.awaited = 0, .pending = pending, .longest_runs = 100};
    const double life = life_of({wait, loading(0, 100), working(20, 100, 0)});
    CHECK(life == doctest::Approx(100.0 * load_cycles / (pending + 1)).epsilon(0.02));
  }
}
