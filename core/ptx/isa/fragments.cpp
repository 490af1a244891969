#include "ptx/isa/fragments.hpp"

#include <cstdio>

namespace cuvette::detail::ptx {
namespace {

std::vector<slot> slots_of(builder& b, const operand& vector, int least, const auto& slot_of) {
  const std::size_t count = std::max<std::size_t>(vector.parts.size(), 1);
  require(std::cmp_greater_equal(count, least));
  std::vector<slot> all;
  for (const operand& each : b.parts(vector, count)) all.push_back(slot_of(each));
  return all;
}

}  // namespace

// All are made of tiles of 8 lines, in which four neighbouring lanes share a line. Those of a
// factor take a register; those of the sums have two elements in each lane.
fragment::fragment(matrix_role role, const product_form& shape, type its)
    : bits_(its.bits), parts_(std::max(32 / its.bits, 1)) {
  const bool is_turned = shape.m == 8 && shape.n > 8;
  const bool leads = (role == matrix_role::b) == is_turned;
  const int lines =
      role == matrix_role::b || (role == matrix_role::sums && is_turned) ? shape.n : shape.m;
  const int length = role != matrix_role::sums ? shape.k : shape.m * shape.n / lines;
  const int run = role == matrix_role::sums ? 2 : parts_;  // elements of a lane in a tile
  const int across = length / (4 * run);                   // tiles
  const int paired = leads && lines >= 16 ? 2 : 1;         // tiles that lie below one another
  require(lines % 8 == 0 && across > 0 && length % (4 * run) == 0);
  registers_ = lines * length / (warp_size * parts_);
  for (int element = 0; element < registers_ * parts_; ++element) {
    const int tile = element / run;
    for (int lane = 0; lane < warp_size; ++lane) {
      const int line = (tile / (paired * across) * paired + tile % paired) * 8 + lane / 4;
      const int along = (tile / paired % across * 4 + lane % 4) * run + element % run;
      places_.push_back(static_cast<u16>(
          role != matrix_role::sums || is_turned ? line * length + along : along * lines + line));
    }
  }
}

product_form take_product_shape(builder& b) {
  product_form form;
  for (const std::string_view each : b.modifiers()) {
    const auto [m, n, k] = std::tie(form.m, form.n, form.k);
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): at most three digits each
    if (std::sscanf(std::string(each).c_str(), "m%3dn%3dk%3d", &m, &n, &k) != 3) continue;
    b.take(each);
    require(m > 0 && m <= 64 && n > 0 && n <= 256 && k > 0 && k <= 256);
    return form;
  }
  throw unknown_form{};
}

type take_matrix_type(builder& b) {
  for (const std::string_view each : b.modifiers()) {
    if (type_named(each)) break;
    if ((each != "s4" && each != "u4" && each != "b1") || !b.take(each)) continue;
    return {each[0] == 's' ? type_kind::signed_integer : type_kind::unsigned_integer,
            static_cast<u8>(each[1] - '0')};
  }
  return b.take_type();
}

std::vector<slot> matrix_sources(builder& b, const operand& vector, type its, int least) {
  return slots_of(b, vector, least, [&](const operand& each) {
    return b.read(each, its.bits >= 32 ? its : b32).where;
  });
}

std::vector<slot> matrix_targets(builder& b, const operand& vector, type its, int least) {
  return slots_of(b, vector, least, [&](const operand& each) { return b.target(each, its); });
}

}  // namespace cuvette::detail::ptx
