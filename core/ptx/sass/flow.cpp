#include "ptx/sass/flow.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cuvette::detail::ptx::sass {
namespace {

struct node {
  std::size_t end = 0;
  std::vector<std::size_t> after{};  // by their first instructions, in order
};

using graph = std::map<std::size_t, node>;

graph cut_into_blocks(std::span<const instruction> code) {
  graph nodes{{0, {}}};
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].flow == control::branch || code[i].flow == control::call) nodes[code[i].target];
    if (code[i].flow != control::next && i + 1 < code.size()) nodes[i + 1];
  }
  std::set<std::size_t> reached{0};
  for (auto each = nodes.begin(); each != nodes.end(); ++each) {
    node& block = each->second;
    block.end = std::next(each) != nodes.end() ? std::next(each)->first : code.size();
    const instruction& last = code[block.end - 1];
    const bool goes_on =
        last.flow == control::next || last.flow == control::call || last.is_guarded;
    if (goes_on && block.end < code.size()) block.after.push_back(block.end);
    if (last.flow == control::branch || last.flow == control::call)
      block.after.push_back(last.target);
    std::ranges::sort(block.after);
    reached.insert(block.after.begin(), block.after.end());
  }
  // The table of an indirect branch lies elsewhere. Its cases are those that nothing else leads to.
  node* jumping = nullptr;
  for (auto& [first, block] : nodes) {
    if (jumping != nullptr && !reached.contains(first)) jumping->after.push_back(first);
    if (code[block.end - 1].flow == control::indirect) jumping = &block;
  }
  return nodes;
}

/// The reverse of the order in which a search by depth leaves them. It takes the higher address
/// first, which keeps close to the order of the code.
std::vector<std::size_t> in_flow_order(const graph& nodes) {
  std::vector<std::size_t> order;
  std::set<std::size_t> seen{0};
  std::vector<std::pair<std::size_t, std::size_t>> path{{0, nodes.at(0).after.size()}};
  while (!path.empty()) {
    auto& [first, left] = path.back();
    if (left == 0) {
      order.push_back(first);
      path.pop_back();
    } else if (const std::size_t next = nodes.at(first).after[--left]; seen.insert(next).second) {
      path.emplace_back(next, nodes.at(next).after.size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

/// Outer loops come first, so that inner ones overwrite their marks.
void mark_loops(std::vector<basic_block>& blocks,
                const std::map<std::size_t, std::vector<std::size_t>>& latches) {
  for (const auto& [head, own] : latches) {
    std::set<std::size_t> seen{head};
    for (std::vector<std::size_t> open = own; !open.empty();) {
      const std::size_t at = open.back();
      open.pop_back();
      if (at < head || !seen.insert(at).second) continue;
      open.insert(open.end(), blocks[at].before.begin(), blocks[at].before.end());
      if (const auto inner = latches.find(at); inner != latches.end())
        open.insert(open.end(), inner->second.begin(), inner->second.end());
    }
    blocks[head].outer_loop = blocks[head].loop;
    for (const std::size_t member : seen) blocks[member].loop = head;
  }
}

/// For each node of a graph without cycles, the last one that all ways to it go through. `before`
/// lists lower numbers alone; a node without any hangs on node 0.
std::vector<std::size_t> dominators(const std::vector<std::vector<std::size_t>>& before) {
  std::vector<std::size_t> last(before.size());
  for (std::size_t node = 1; node < before.size(); ++node) {
    std::size_t& common = last[node] = before[node].empty() ? 0 : before[node].front();
    for (std::size_t other : before[node]) {
      while (other != common) other > common ? other = last[other] : common = last[common];
    }
  }
  return last;
}

/// Going backwards, node 0 is the end, and block b is node `blocks.size() - b`.
void pair_up(std::vector<basic_block>& blocks, std::span<const instruction> code) {
  const std::size_t count = blocks.size();
  std::vector<std::vector<std::size_t>> forwards(count), backwards(count + 1);
  for (std::size_t b = 0; b < count; ++b) {
    forwards[b] = blocks[b].before;
    for (const std::size_t from : blocks[b].before) {
      const instruction& last = code[blocks[from].end - 1];
      if (last.flow != control::call || last.target != blocks[b].first)
        backwards[count - from].push_back(count - b);
    }
    if (code[blocks[b].end - 1].flow == control::leave) backwards[count - b].push_back(0);
  }
  // The way on from a loop that is left at its top goes through that top again.
  for (std::size_t b = 0; b < count; ++b) {
    const auto head = blocks[b].loops_to;
    for (std::size_t exit = b + 1; head && blocks[b].ways_on == 1 && exit < count; ++exit) {
      if (blocks[exit].loop < head &&
          std::ranges::any_of(
              blocks[exit].before, [&](auto from) { return blocks[from].loop == head; })) {
        backwards[count - b].push_back(count - exit);
      }
    }
  }
  const std::vector<std::size_t> above = dominators(forwards);
  const std::vector<std::size_t> below = dominators(backwards);
  for (std::size_t b = 1; b < count; ++b) {
    if (blocks[b].loop == b) continue;
    std::size_t start = above[b];
    while (start > 0 && blocks[start].loop > blocks[b].loop) start = above[start];
    std::size_t end = count - start;
    while (end > count - b) end = below[end];
    if (end == count - b && blocks[start].loop == blocks[b].loop) blocks[b].runs_with = start;
  }
}

}  // namespace

std::vector<basic_block> find_blocks(std::span<const instruction> code) {
  if (code.empty()) return {};
  const graph nodes = cut_into_blocks(code);
  std::vector<basic_block> blocks;
  std::map<std::size_t, std::size_t> places;
  for (const std::size_t first : in_flow_order(nodes)) {
    places[first] = blocks.size();
    blocks.push_back({first, nodes.at(first).end});
  }
  std::map<std::size_t, std::vector<std::size_t>> latches;  // by head
  for (std::size_t from = 0; from < blocks.size(); ++from) {
    const std::vector<std::size_t>& after = nodes.at(blocks[from].first).after;
    blocks[from].ways_on = code[blocks[from].end - 1].flow == control::call ? 1 : after.size();
    for (const std::size_t first : after) {
      const std::size_t to = places.at(first);
      if (to > from) {
        blocks[to].before.push_back(from);
      } else {
        blocks[from].loops_to = to;
        latches[to].push_back(from);
      }
    }
  }
  mark_loops(blocks, latches);
  pair_up(blocks, code);
  return blocks;
}

}  // namespace cuvette::detail::ptx::sass
