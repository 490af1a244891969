// The code is gone through once, and each loop a second time for what one turn leaves to the next.
// The clock counts all runs of an instruction at once. So a load is hidden by the work between it
// and its use as often as that work runs, whether it is in a branch or in an inner loop.

#include "model/warp_chain.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace cuvette::detail::model {
namespace {

using results::machine_instruction;

class chain_walk {
 public:
  chain_walk(std::span<const machine_instruction> code, std::span<const instruction_delays> delays)
      : links(code.size()), code_(code), delays_(delays) {}

  void walk(std::size_t first, std::size_t end, int depth) {
    for (std::size_t i = first; i < end; ++i) {
      if (code_[i].longest_runs == 0) continue;
      step(i, depth > 0);
      const bool is_being_repeated = depth > 0 && i + 1 == end;
      if (code_[i].loop_start != machine_instruction::none && depth < 2 && !is_being_repeated)
        repeat(code_[i].loop_start, i + 1, depth + 1);
    }
  }

  std::vector<chain_link> links;

 private:
  struct scoreboard {
    double ready = 0;  // by the clock
    double runs = 0;   // of the instruction that set it
    std::size_t setter = 0;
    double set_at = 0;
    std::optional<double> period;  // of one run, from the setting before to that one
  };

  void repeat(std::size_t first, std::size_t end, int depth) {
    const auto uncounted = [&] {
      double cycles = clock_;
      for (std::size_t i = first; i < end; ++i) cycles -= links[i].cycles;
      return cycles;
    };
    const double before = uncounted();
    walk(first, end, depth);
    // The clock has gone over the loop twice, which must not hide what was started before it.
    const double twice = uncounted() - before;
    for (scoreboard& board : boards_) {
      if (board.setter >= first && board.setter < end) continue;
      board.ready += twice;
      board.set_at += twice;
    }
  }

  void step(std::size_t i, bool is_repeated) {
    const machine_instruction& in = code_[i];
    const double runs = in.longest_runs;
    const double own = runs * std::max<double>({1.0 * in.stall, delays_[i].blocks});
    double waited = 0;
    std::size_t cause = i;
    const auto wait_for = [&](const scoreboard& board, int pending) {
      if (board.runs == 0) return;
      // With others pending, it needs one that was started that many periods earlier; and each
      // such wait makes a period longer. A loop's first turn does not yet know its period.
      const double since = (clock_ - board.set_at) / board.runs;
      if (pending > 0 && !board.period && !is_repeated && board.runs > 1) return;
      const double left =
          (board.ready - clock_) / board.runs - pending * board.period.value_or(since);
      const double cycles = left / (pending + 1) * std::min(runs, board.runs);
      if (cycles <= waited) return;
      waited = cycles;
      if (waited > own) cause = board.setter;
    };
    for (int board = 0; board < machine_instruction::scoreboards; ++board) {
      if ((in.waits_for >> board & 1) != 0) wait_for(boards_[board], 0);
    }
    if (in.awaited != machine_instruction::none) wait_for(boards_[in.awaited], in.pending);
    clock_ += waited;

    double& queue = queues_[delays_[i].queue];
    const double turn = delays_[i].queued > 0 ? std::max(queue, clock_) : clock_;
    if (delays_[i].queued > 0) queue = turn + runs * delays_[i].queued;
    set(in.source_board, i, turn + runs * delays_[i].source);
    set(in.result_board, i, turn + runs * delays_[i].result);
    clock_ += own;
    if (waited + own > links[i].cycles) links[i] = {waited + own, cause};
  }

  void set(int number, std::size_t i, double ready) {
    if (number == machine_instruction::none) return;
    scoreboard& board = boards_[number];
    const double runs = code_[i].longest_runs;
    board.period.reset();
    if (board.runs == runs) board.period = (clock_ - board.set_at) / runs;
    board.set_at = clock_;
    if (ready <= board.ready) return;
    board.ready = ready;
    board.runs = runs;
    board.setter = i;
  }

  std::span<const machine_instruction> code_;
  std::span<const instruction_delays> delays_;
  std::array<scoreboard, machine_instruction::scoreboards> boards_{};
  std::array<double, 2> queues_{};
  double clock_ = 0;
};

}  // namespace

std::vector<chain_link> follow_chain(std::span<const machine_instruction> code,
                                     std::span<const instruction_delays> delays) {
  chain_walk chain(code, delays);
  chain.walk(0, code.size(), 0);
  return std::move(chain.links);
}

}  // namespace cuvette::detail::model
