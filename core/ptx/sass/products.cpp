#include "ptx/sass/products.hpp"

#include <algorithm>
#include <cstdio>

#include "base/text.hpp"

namespace cuvette::detail::ptx::sass {

bool is_product(std::string_view opcode) {
  return opcode.starts_with("mma.") || opcode.starts_with("wmma.mma") ||
         opcode.starts_with("wgmma.mma");
}

double multiply_adds(std::string_view opcode) {
  const auto has = [&](const char* part) { return opcode.find(part) != std::string_view::npos; };
  int m = 0, n = 0, k = 0;
  for (const std::string& word : base::split(opcode, '.')) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): four digits cannot overflow
    if (std::sscanf(word.c_str(), "m%4dn%4dk%4d", &m, &n, &k) == 3) break;
  }
  const bool by_group = opcode.starts_with("wgmma");
  // On Hopper, `mma` widens FP8 and 4-bit factors first.
  const double width = has(".tf32")                                               ? 2
                       : has(".b1")                                               ? 1.0 / 16
                       : has("8.s8") || has("8.u8") || has("4.s4") || has("4.u4") ? 0.5
                       : by_group && (has(".e4m3") || has(".e5m2"))               ? 0.5
                                                                                  : 1;
  return width * m * n * k / (by_group ? 4 : 1);
}

void tie_to_products(std::span<instruction> code, std::span<const statement_runs> statements,
                     std::span<const int> in_order) {
  for (const bool by_group : {false, true}) {
    const auto is_of_kind = [&](int statement) {
      const std::string_view opcode = statements[statement].opcode;
      return is_product(opcode) && opcode.starts_with("wgmma") == by_group;
    };
    std::vector<int> counts(statements.size());
    std::vector<int*> strays;
    std::size_t all = 0;
    for (instruction& each : code) {
      results::machine_instruction& in = each.timing;
      const bool is_of_group = in.operation == results::machine_operation::group_tensor;
      if (!in.multiplies_matrices() || is_of_group != by_group) continue;
      ++all;
      if (by_group || !is_of_kind(in.statement)) {
        strays.push_back(&in.statement);
      } else {
        ++counts[in.statement];
      }
    }
    std::vector<int> products;
    std::ranges::copy_if(in_order, std::back_inserter(products), is_of_kind);
    // Then `ptxas` has found some that cannot run.
    if (all < products.size())
      std::erase_if(products, [&](int each) { return statements[each].runs == 0; });
    if (products.empty()) continue;
    for (int* statement : strays) {
      *statement = std::ranges::min(products, {}, [&](int each) { return counts[each]; });
      ++counts[*statement];
    }
  }
}

}  // namespace cuvette::detail::ptx::sass
