#include <algorithm>
#include <numeric>
#include <queue>

#include "ptx/code/instruction.hpp"

namespace cuvette::detail::ptx {
namespace {

struct code_range {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
};

struct control_flow {
  std::vector<code_range> loops;      // merged where they overlap, and in order
  std::vector<std::size_t> block_of;  // each instruction
};

control_flow survey_branches(const routine& made) {
  std::vector<code_range> loops;
  std::vector<std::size_t> starts(made.code.size() + 1);
  for (std::size_t at = 0; at < made.code.size(); ++at) {
    const auto note = [&](std::size_t target) {
      starts[target] = starts[at + 1] = 1;
      if (target <= at) loops.push_back({target, at});
    };
    const instruction& each = made.code[at];
    if (each.next == flow::branch) note(each.offset);
    if (each.next == flow::indexed_branch)
      std::ranges::for_each(made.branch_tables[each.offset], note);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  control_flow found{{}, std::move(starts)};
  std::ranges::sort(loops, {}, &code_range::first);
  for (const code_range& loop : loops) {
    if (found.loops.empty() || found.loops.back().last < loop.first) found.loops.push_back(loop);
    found.loops.back().last = std::max(found.loops.back().last, loop.last);
  }
  return found;
}

/// A register lives from its first mention to its last. In a loop it lives throughout, unless one
/// basic block both sets it and has all its uses.
std::vector<code_range> lives_of(const routine& made, std::size_t registers) {
  std::vector<code_range> lives(registers);
  std::vector<bool> set_first(registers);
  for (std::size_t at = 0; at < made.code.size(); ++at) {
    const instruction& each = made.code[at];
    const auto mention = [&](slot which, bool sets) {
      if (which < 0) return;
      if (lives[which].first == SIZE_MAX) set_first[which] = sets;
      lives[which] = {std::min(lives[which].first, at), at};
    };
    mention(each.guard, false);
    each.for_each_source([&](slot which) { mention(which, false); });
    each.for_each_target([&](slot which) { mention(which, each.guard == instruction::unguarded); });
  }
  const auto [loops, block_of] = survey_branches(made);
  for (std::size_t i = 0; i < registers; ++i) {
    code_range& life = lives[i];
    if (life.first == SIZE_MAX || (set_first[i] && block_of[life.first] == block_of[life.last]))
      continue;
    for (auto loop = std::ranges::lower_bound(loops, life.first, {}, &code_range::last);
         loop != loops.end() && loop->first <= life.last; ++loop) {
      life = {std::min(life.first, loop->first), std::max(life.last, loop->last)};
    }
  }
  return lives;
}

}  // namespace

void allocate_registers(routine& made, const std::vector<type>& registers) {
  const std::vector<code_range> lives = lives_of(made, registers.size());
  std::vector<std::size_t> order(registers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return lives[i].first; });

  using tenant = std::pair<std::size_t, std::size_t>;  // the end of a life, and whose
  std::priority_queue<tenant, std::vector<tenant>, std::greater<>> live;
  std::array<std::vector<slot>, 2> free;  // of one row, and of two
  std::vector<slot> slots(registers.size());
  const auto width = [&](std::size_t i) { return registers[i].bits > 32 ? 1 : 0; };
  for (const std::size_t i : order) {
    if (lives[i].first == SIZE_MAX) break;
    for (; !live.empty() && live.top().first < lives[i].first; live.pop())
      free[width(live.top().second)].push_back(slots[live.top().second]);
    std::vector<slot>& pool = free[width(i)];
    if (pool.empty()) {
      pool.push_back(static_cast<slot>(made.rows * sizeof(row)));
      made.rows += width(i) + 1;
    }
    slots[i] = pool.back();
    pool.pop_back();
    live.emplace(lives[i].last, i);
  }
  const auto place = [&](slot& which) { which = which >= 0 ? slots[which] : which; };
  for (instruction& each : made.code) {
    place(each.guard);
    std::for_each_n(each.operands.begin(), each.count, place);
    if (each.more == nullptr) continue;
    std::ranges::for_each(each.more->targets, place);
    std::ranges::for_each(each.more->sources, place);
  }
}

}  // namespace cuvette::detail::ptx
