#include "ptx/sass/weights.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cuvette::detail::ptx::sass {
namespace {

using enum results::machine_operation;

bool starts_with_any(std::string_view opcode, std::initializer_list<std::string_view> names) {
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  return std::ranges::count(names, name) > 0;
}

bool has(std::string_view opcode, std::string_view part) {
  return opcode.find(part) != std::string_view::npos;
}

/// Whether each copy of the statement has just one instruction like this, so that they count them.
bool is_witness(const instruction& in, std::string_view opcode) {
  const results::machine_operation operation = in.timing.operation;
  if (starts_with_any(opcode, {"bra"})) return in.flow != control::next;
  // A spill names whatever statement it came in the way of.
  const bool is_local = operation == local_load || operation == local_store;
  if (in.timing.mnemonic.ends_with("LDC")) return false;  // an argument, fetched for its user
  if (in.is_move || in.is_guarded || is_local != has(opcode, ".local")) return false;
  if (starts_with_any(opcode, {"ld", "st", "ldmatrix", "stmatrix", "cp", "atom", "red"}))
    return in.timing.moves_data() && !has(opcode, "atom.shared");
  if (starts_with_any(opcode, {"bar", "barrier"})) return operation == barrier;
  if (starts_with_any(opcode, {"shfl", "redux"})) return operation == shuffle;
  if (starts_with_any(opcode, {"mma", "wgmma"})) return in.timing.multiplies_matrices();
  if (starts_with_any(opcode, {"ex2", "lg2", "sin", "cos", "tanh", "rsqrt", "rcp", "sqrt", "div"}))
    return in.timing.mnemonic == "MUFU";
  if (starts_with_any(opcode, {"fma", "add", "sub", "mul", "mad"}) && has(opcode, "f"))
    return operation == fp16 || operation == fp32 || operation == fp64;
  return starts_with_any(opcode, {"add", "sub", "mul", "mad", "and", "or", "xor", "shl", "shr",
                                  "shf", "min", "max", "setp", "selp", "prmt", "dp4a"}) &&
         !has(opcode, "64") && in.flow == control::next;
}

/// The tests and branches around a loop that `ptxas` has unrolled all name the loop's own.
bool may_steer_loop(std::string_view opcode) {
  return starts_with_any(opcode, {"bra", "setp"}) ||
         (starts_with_any(opcode, {"add", "sub"}) && !has(opcode, "f"));
}

struct vote {
  double runs;
  int weight;
  int statement;
};

vote median(std::vector<vote>& votes) {
  std::ranges::sort(votes, {}, &vote::runs);
  int left = 0;
  for (const vote& each : votes) left += each.weight;
  return *std::ranges::find_if(votes, [&](const vote& each) {
    left -= 2 * each.weight;
    return left <= 0;
  });
}

/// Goes through the blocks in order. Each takes as many runs as its statements have left for it, by
/// the vote of its witnesses; so an unrolled loop leaves the remainder to the loop behind it.
class scales {
 public:
  scales(std::span<const instruction> code, std::span<const basic_block> blocks,
         std::span<const statement_runs> statements)
      : code_(code), blocks_(blocks), statements_(statements), homes_(statements.size()) {
    for (const statement_runs& each : statements) left_.push_back(each.runs);
    std::vector<std::size_t> leaders;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      // Blocks that run together vote together, at the first of them.
      copies_.emplace_back();
      leaders.push_back(blocks[b].runs_with ? leaders[*blocks[b].runs_with] : b);
      std::map<int, int>& own = copies_[leaders[b]];
      for (const instruction& in : instructions_of(b)) {
        if (is_witness(in, statements[in.timing.statement].opcode)) ++own[in.timing.statement];
      }
    }
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      for (const auto& [statement, count] : copies_[b]) homes_[statement].emplace_back(b, count);
    }
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (homes_[i].empty() || !may_steer_loop(statements[i].opcode) ||
          (homes_[i].size() == 1 && homes_[i][0].second == 1)) {
        continue;
      }
      for (const auto& [b, count] : homes_[i]) copies_[b].erase(static_cast<int>(i));
    }
  }

  std::vector<double> weigh(double entries) {
    std::vector<bool> is_helper(blocks_.size());  // a routine of `ptxas`, which has no PTX
    std::vector<double> most;                     // that may have come through each block
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      double offered = 0;
      double shared_out = 0;
      for (const std::size_t from : blocks_[b].before) {
        const instruction& last = instructions_of(from).back();
        const bool is_called = last.flow == control::call && last.target == blocks_[b].first;
        // A function that no warp has called has no statements to say so.
        offered += is_called ? runs_[from] : most[from];
        shared_out += runs_[from] / static_cast<double>(blocks_[from].ways_on);
        if (is_helper[from] || (is_called && calls_helper(last))) is_helper[b] = true;
      }
      std::optional<double> known;
      if (b == 0) offered = entries;
      if (b == 0 && !blocks_[b].loop) known = entries;
      if (const auto twin = blocks_[b].runs_with) known = runs_[*twin];
      // The helpers for real numbers deal with infinities and the like.
      const instruction& last = instructions_of(b).back();
      if (!known && (offered == 0 || (calls_helper(last) && has(opcode_of(last), ".f")))) known = 0;
      if (is_helper[b]) {
        runs_.push_back(known.value_or(shared_out));
      } else if (copies_[b].empty()) {
        const bool repeats = blocks_[b].loop == b && opcode_of(last).starts_with("bra");
        runs_.push_back(
            known.value_or(repeats ? by_any(b) / guarded_copies(b) : std::min(by_any(b), offered)));
      } else {
        runs_.push_back(by_witnesses(b, offered, known));
      }
      most.push_back(copies_[b].empty() && !known ? std::max(offered, runs_[b]) : runs_[b]);
    }
    return runs_;
  }

 private:
  std::span<const instruction> instructions_of(std::size_t b) const {
    return code_.subspan(blocks_[b].first, blocks_[b].end - blocks_[b].first);
  }

  std::string_view opcode_of(const instruction& in) const {
    return statements_[in.timing.statement].opcode;
  }

  bool calls_helper(const instruction& in) const {
    return in.flow == control::call && !opcode_of(in).starts_with("call");
  }

  double by_any(std::size_t b) const {
    double most = 0;
    for (const instruction& in : instructions_of(b))
      most = std::max(most, statements_[in.timing.statement].runs);
    return most;
  }

  /// How far a loop is unrolled whose body is all under predicates.
  int guarded_copies(std::size_t b) const {
    std::map<int, int> copies;
    int most = 1;
    for (instruction in : instructions_of(b)) {
      in.is_guarded = false;
      if (is_witness(in, opcode_of(in)) && !may_steer_loop(opcode_of(in)))
        most = std::max(most, ++copies[in.timing.statement]);
    }
    return most;
  }

  /// Of a statement, from this block on.
  struct copies_ahead {
    int together = 0;  // which run as often as this block
    int elsewhere = 0;
    int in_later_loop = 0;
  };

  copies_ahead count_copies(std::size_t b, int statement) const {
    copies_ahead found;
    const bool is_unrolled_loop = blocks_[b].loop.has_value();
    for (const auto& [home, count] : homes_[statement]) {
      if (home < b) continue;
      // Copies in one loop are its unrolled turns, unless they are what an inner loop has left.
      const bool is_leftover = blocks_[homes_[statement].front().first].loop != blocks_[b].loop &&
                               blocks_[b].loop < blocks_[homes_[statement].front().first].loop;
      if (home == b ||
          (is_unrolled_loop && blocks_[home].loop == blocks_[b].loop && !is_leftover)) {
        found.together += count;
        continue;
      }
      found.elsewhere += count;
      if (blocks_[home].loop > b) found.in_later_loop = std::max(found.in_later_loop, count);
    }
    return found;
  }

  double by_witnesses(std::size_t b, double offered, std::optional<double> known) {
    std::vector<vote> votes;
    for (const auto& [statement, count] : copies_[b]) {
      // Memory is not accessed ahead of its condition, as arithmetic may be worked out.
      const bool is_firm =
          starts_with_any(statements_[statement].opcode, {"st", "atom", "red", "bar", "barrier"});
      votes.push_back({left_[statement] / count_copies(b, statement).together,
                       is_firm ? 3 * count : count, statement});
    }
    const vote chosen = median(votes);
    const copies_ahead copies = count_copies(b, chosen.statement);
    double runs = chosen.runs;
    const bool is_head = blocks_[b].loop == b;
    if (known) {
      runs = *known;
    } else if (is_head && copies.in_later_loop > copies.together) {
      runs = offered * std::fmod(runs / offered, copies.in_later_loop / copies.together);
    } else if (copies.together > 1 && copies.elsewhere > 0 && (is_head || runs < offered)) {
      runs = offered * std::floor(runs / offered + 1e-6);
    }
    if (!is_head && !known) runs = std::min(runs, offered);
    for (const auto& [statement, count] : copies_[b])
      left_[statement] = std::max(left_[statement] - runs * count, 0.0);
    return runs;
  }

  std::span<const instruction> code_;
  std::span<const basic_block> blocks_;
  std::span<const statement_runs> statements_;
  std::vector<std::map<int, int>> copies_;                       // in each block, by statement
  std::vector<std::vector<std::pair<std::size_t, int>>> homes_;  // the same, the other way round
  std::vector<double> left_;                                     // of each statement's runs
  std::vector<double> runs_;
};

}  // namespace

std::vector<double> weigh(std::span<const instruction> code, std::span<const basic_block> blocks,
                          std::span<const statement_runs> statements, double entries) {
  return scales(code, blocks, statements).weigh(entries);
}

}  // namespace cuvette::detail::ptx::sass
