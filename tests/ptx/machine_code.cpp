// Reading machine code, and working out how often it runs.

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstring>

#include "ptx/sass/convergence.hpp"
#include "ptx/sass/products.hpp"
#include "ptx/sass/weights.hpp"

using namespace cuvette::detail::ptx;
using namespace cuvette::detail::ptx::sass;
using cuvette::detail::results::machine_operation;
using sass_instruction = cuvette::detail::ptx::sass::instruction;

namespace {

/// The instruction at an index, from its two halves as nvdisasm prints them.
sass_instruction decoded(u64 low, u64 high, std::size_t index = 0, int architecture = 90) {
  std::string bytes(256 * 16, '\0');
  std::memcpy(&bytes[16 * index], &low, 8);
  std::memcpy(&bytes[16 * index + 8], &high, 8);
  return decode(bytes, architecture).at(index);
}

sass_instruction plain(int statement, machine_operation operation = machine_operation::fp32) {
  return {.timing = {.operation = operation, .statement = statement}};
}

sass_instruction jump(int statement, std::size_t target, control flow = control::branch) {
  return {.timing = {.statement = statement}, .flow = flow, .target = target, .is_guarded = true};
}

sass_instruction leaving(int statement) {
  return {.timing = {.statement = statement}, .flow = control::leave};
}

/// By instruction, for one warp.
std::vector<double> runs_of(const std::vector<sass_instruction>& code,
                            const std::vector<statement_runs>& statements) {
  const std::vector<basic_block> blocks = find_blocks(code);
  const std::vector<double> weights = weigh(code, blocks, statements, 1);
  std::vector<double> runs(code.size());
  for (std::size_t b = 0; b < blocks.size(); ++b)
    std::fill(&runs[blocks[b].first], &runs[blocks[b].end - 1] + 1, weights[b]);
  return runs;
}

}  // namespace

TEST_CASE("an instruction tells its pipe, its width and what it waits for") {
  const auto wide = decoded(0x0000000008087984, 0x000e240000000c00).timing;  // LDS.128 R8, [R8]
  CHECK(wide.operation == machine_operation::load);
  CHECK(std::array{wide.bytes, wide.stall, wide.result_board} == std::array{16, 2, 0});
  const auto spill = decoded(0x0000000801007387, 0x0021ee0000100800).timing;  // STL [R1], R8
  CHECK(spill.operation == machine_operation::local_store);
  CHECK(std::array{spill.bytes, spill.source_board} == std::array{4, 0});
  CHECK(spill.waits_for == 2);
  const auto wait = decoded(0x0000d0800000791a, 0x000fc80000000000).timing;  // DEPBAR.LE SB5, 2
  CHECK(std::array{wait.awaited, wait.pending} == std::array{5, 2});
}

TEST_CASE("a branch finds its target in the encodings of Hopper and of Ampere") {
  CHECK(decoded(0xfffffffc00b01947, 0x000fec000383ffff, 0x26).target == 0x13);
  CHECK(decoded(0x0000000000ac8947, 0x000fec0003800000, 0x05).target == 0x31);
  CHECK(decoded(0xfffffeb000001947, 0x000fea000383ffff, 0x24, 80).target == 0x10);
  CHECK(decoded(0x0000000000ac8947, 0x000fec0003800000).is_guarded);
  CHECK(decoded(0x00000002049c8947, 0x018fea000b800000).flow == control::next);  // BRA.DIV
}

TEST_CASE("an unrolled loop leaves the remainder to the loop behind it") {
  const std::vector<sass_instruction> code{plain(2),   plain(0),   plain(0),   plain(0),
                                           plain(0),   jump(1, 1), jump(1, 9), plain(0),
                                           jump(1, 7), leaving(3)};
  for (const double turns : {3, 8, 11}) {
    const auto runs =
        runs_of(code, {{"fma.rn.f32", turns}, {"bra", turns}, {"mul.f32", 1}, {"ret", 1}});
    if (turns >= 4) CHECK(runs[1] == std::floor(turns / 4));
    CHECK(4 * runs[1] + runs[7] == turns);
    CHECK(runs[9] == 1);
  }
}

TEST_CASE("code that was taken out of a loop runs once") {
  const std::vector<sass_instruction> code{plain(0), plain(1), jump(2, 1), leaving(3)};
  const auto runs = runs_of(code, {{"mul.f32", 50}, {"fma.rn.f32", 50}, {"bra", 50}, {"ret", 1}});
  CHECK(runs == std::vector<double>{1, 50, 50, 1});
}

TEST_CASE("the routine of a division runs for integers, and not for the rare cases of reals") {
  sass_instruction call = jump(0, 3, control::call);
  call.is_guarded = false;
  const std::vector<sass_instruction> code{jump(0, 2), call, leaving(1), plain(1), leaving(1)};
  CHECK(runs_of(code, {{"div.s64", 1}, {"ret", 1}})[3] == 1);
  CHECK(runs_of(code, {{"div.rn.f32", 1}, {"ret", 1}}) == std::vector<double>{1, 0, 1, 0, 0});
}

TEST_CASE("a function runs only if it is called, whatever statement it names") {
  sass_instruction call = jump(1, 3, control::call);
  call.is_guarded = false;
  const std::vector<sass_instruction> code{jump(0, 2), call, leaving(2), plain(2), leaving(2)};
  for (const double calls : {0, 1}) {
    CHECK(runs_of(code, {{"bra", 1}, {"call.uni", calls}, {"ret", 1}}) ==
          std::vector<double>{1, calls, 1, calls, calls});
  }
}

TEST_CASE("a product that the line table gives to its operands goes back to its own statement") {
  constexpr std::string_view product = "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16";
  const auto homes = [&](const std::vector<int>& named) {
    std::vector<sass_instruction> code{plain(1)};
    for (const int each : named) code.push_back(plain(each, machine_operation::group_tensor));
    const std::vector<statement_runs> statements{
        {product, 1}, {"or.b64", 1}, {product, 0}, {"or.b64", 1}, {product, 1}};
    tie_to_products(code, statements, std::array{1, 2, 0, 3, 4});
    std::vector<int> found(code.size());
    std::ranges::transform(code, found.begin(), [](auto& in) { return in.timing.statement; });
    return found;
  };
  for (const std::vector<int>& named : {std::vector{1, 3, 4}, {1, 1, 1}, {3, 3, 3}, {0, 0, 4}})
    CHECK(homes(named) == std::vector{1, 2, 0, 4});
  CHECK(homes({1, 1}) == std::vector{1, 0, 4});  // the one that did not run has no code
  CHECK(homes({3, 3, 3, 3, 3, 3}) == std::vector{1, 2, 0, 4, 2, 0, 4});
}

TEST_CASE("lanes join before a loop's next turn, though its branch lies ahead of its head") {
  // 0 jumps to the head at 2. From 3, some lanes go straight back there, and the rest through 1.
  routine kernel;
  kernel.code.resize(6);
  for (const auto& [at, target] : {std::pair{0, 2}, {2, 5}, {3, 2}, {4, 1}}) {
    kernel.code[at].next = flow::branch;
    kernel.code[at].offset = target;
  }
  kernel.code[2].guard = kernel.code[3].guard = 0;
  kernel.code[5].next = flow::leave;
  const std::vector<u32> ranks = convergence_ranks(kernel);
  const std::vector<u32> in_turn{ranks[0], ranks[3], ranks[4], ranks[1], ranks[2], ranks[5]};
  CHECK(std::ranges::adjacent_find(in_turn, std::greater_equal{}) == in_turn.end());
}
