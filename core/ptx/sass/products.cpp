#include "ptx/sass/products.hpp"

#include <algorithm>
#include <cstdio>
#include <tuple>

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

void tie_to_products(std::span<instruction> code, std::span<const numbered_opcode> statements) {
  std::vector<int> products;
  for (int i = 0; i < std::ssize(statements); ++i) {
    if (is_product(statements[i].opcode)) products.push_back(i);
  }
  if (products.empty()) return;
  std::vector<int> counts(statements.size());
  for (const instruction& in : code)
    counts[in.timing.statement] += in.timing.multiplies_matrices() ? 1 : 0;
  for (instruction& in : code) {
    const numbered_opcode named = statements[in.timing.statement];
    if (!in.timing.multiplies_matrices() || is_product(named.opcode)) continue;
    in.timing.statement = std::ranges::min(products, {}, [&](int each) {
      return std::tuple(statements[each].line < named.line, counts[each], statements[each].line);
    });
    ++counts[in.timing.statement];
  }
}

}  // namespace cuvette::detail::ptx::sass
