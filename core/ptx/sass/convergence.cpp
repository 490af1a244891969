#include "ptx/sass/convergence.hpp"

#include <map>

#include "ptx/sass/flow.hpp"

namespace cuvette::detail::ptx::sass {

std::vector<u32> convergence_ranks(const routine& kernel) {
  std::vector<instruction> code;
  for (const ptx::instruction& in : kernel.code) {
    const control kind = in.next == flow::branch                           ? control::branch
                         : in.next == flow::indexed_branch                 ? control::indirect
                         : in.next == flow::leave || in.next == flow::exit ? control::leave
                                                                           : control::next;
    code.push_back({.timing = {},
                    .flow = kind,
                    .target = kind == control::branch ? static_cast<std::size_t>(in.offset) : 0,
                    .is_guarded = in.guard != ptx::instruction::unguarded});
  }
  const std::vector<basic_block> blocks = find_blocks(code);

  // Sorted by the heads of their loops from the outermost, so that a loop's blocks stay together.
  std::map<std::vector<std::size_t>, std::pair<std::size_t, std::size_t>> ranges;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    std::vector<std::size_t> key{b};
    for (auto head = blocks[b].loop; head; head = blocks[*head].outer_loop)
      key.insert(key.begin(), *head);
    ranges[key] = {blocks[b].first, blocks[b].end};
    if (blocks[b].loop != b) continue;
    key.back() = blocks.size();  // a new turn starts only once all have ended the last
    ranges[key] = {blocks[b].first, blocks[b].first + 1};
  }
  std::vector<u32> ranks(code.size());
  for (u32 rank = 0; const auto& [key, range] : ranges) {
    for (std::size_t i = range.first; i < range.second; ++i) ranks[i] = rank++;
  }
  return ranks;
}

}  // namespace cuvette::detail::ptx::sass
