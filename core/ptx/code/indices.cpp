#include <algorithm>
#include <utility>

#include "ptx/code/program.hpp"

namespace cuvette::detail::ptx {

std::vector<u8> find_indices(const function_body& body) {
  // For each register: 64 if it is part of an address, 31 or 32 if it is part of an index that has
  // so many bits for its size, and else 0.
  std::vector<u8> role(body.registers.size());
  std::vector<u8> bits(body.statements.size());
  bool changed = true;
  const auto mark = [&](const operand& source, u8 as) {
    if (source.kind != operand_kind::reg || role[source.index] != 0) return;
    role[source.index] = as;
    changed = true;
  };
  while (std::exchange(changed, false)) {
    for (std::size_t at = bits.size(); at-- > 0;) {
      const statement& each = body.statements[at];
      const std::string_view name = each.opcode.substr(0, each.opcode.find('.'));
      const auto has = [&](std::string_view part) {
        return each.opcode.find(part) != std::string_view::npos;
      };
      for (const operand& one : each.operands) {
        if (one.kind == operand_kind::address && one.parts.size() == 1 && has(".global"))
          mark(one.parts[0], 64);
      }
      if (each.operands.empty() || each.operands[0].kind != operand_kind::reg || has(".hi"))
        continue;
      const u8 result = role[each.operands[0].index];
      const bool computes = name == "add" || name == "mul" || name == "mad" || name == "shl";
      if (result == 0 || !(computes || name == "mov" || name == "cvt" || name == "cvta")) continue;
      if (computes && result != 64 && (has("32"))) bits[at] = result;
      for (std::size_t i = 1;
           i < (name == "shl" ? 2 : each.operands.size()) && i < each.operands.size(); ++i) {
        const operand& source = each.operands[i];
        if (source.kind != operand_kind::reg) continue;
        const type its = body.registers[source.index];
        if (its.bits == 64 && result == 64) mark(source, 64);
        if (its.bits == 32 && its.is_integer())
          mark(source, result != 64 ? result : each.opcode.ends_with("s32") ? 31 : 32);
      }
    }
  }
  return bits;
}

}  // namespace cuvette::detail::ptx
