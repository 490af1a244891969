#include "ptx/isa/tensor_maps.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

[[noreturn]] void reject_map(const context& c, const instruction& in, const std::string& why) {
  fail(c, in, simt::finding_kind::bad_tensor_map, "copies with a map " + why);
}

const std::byte* locate_map(const context& c, const instruction& in, u64 address) {
  // Unoptimized code makes copies that the optimizer takes out.
  if (is_shared(address) || (is_local(address) && !c.launch.kernel.code.is_unoptimized())) {
    reject_map(c, in,
               fmt::format("in {} memory; a kernel's parameter stays in its place only if it is "
                           "const __grid_constant__, and is never copied",
                           is_shared(address) ? "shared" : "local"));
  }
  if (!is_local(address) && c.launch.memory.find(address) == nullptr)
    reject_map(c, in, "outside all device memory; is it still on the host?");
  warp_access place(c, in);
  place.space = state_space::generic;
  place.form = {};
  const std::byte* bytes = place.locate_one(address, tensor_map::room, is_local(address) ? 1 : 64);
  if (bytes == nullptr) reject_map(c, in, "that its buffer is too small for");
  return bytes;
}

enum class field : u8 { address, rank, box, side, stride, step, elements, swizzle, fill };

/// The sources are the map's address, a side, and the new value.
void run_replace(context& all, const instruction& in) {
  for_each_lane(all.mask, [&](int lane) {
    const context c = only(all, lane);
    std::byte* place =
        warp_access(c, in).locate_one(c.get<u64>(in.source(0), lane), tensor_map::room, 64);
    if (place == nullptr) return;
    tensor_map map;
    std::memcpy(&map, place, sizeof map);
    const std::size_t side = c.get<u32>(in.source(1), lane);
    const u64 given = c.get_bits(in.source(2), lane, in.element);
    const auto small = static_cast<u8>(std::min<u64>(given, 254));
    // PTX counts the types in another order than the driver.
    using enum tensor_map::data;
    constexpr std::array types{u8,  u16,     u32, s32,  u64,  s64,      f16,
                               f32, f32_ftz, f64, bf16, tf32, tf32_ftz, end};
    switch (static_cast<field>(in.mode)) {
      case field::address:
        map.address = given;
        break;
      case field::rank:
        map.rank = small + 1;
        break;
      case field::box:
        map.box[side] = std::min<std::size_t>(given, 257);
        break;
      case field::side:
        map.sides[side] = given;
        break;
      case field::stride:
        map.strides[side] = given;
        break;
      case field::step:
        map.steps[side] = small;
        break;
      case field::elements:
        map.elements = types[std::min<std::size_t>(given, types.size() - 1)];
        break;
      case field::swizzle:
        map.swizzle = small;
        break;
      case field::fill:
        map.fills_with_nan = given != 0;
    }
    std::memcpy(place, &map, sizeof map);
  });
}

void decode_replace(builder& b) {
  const int which = b.take_one({"global_address", "rank", "box_dim", "global_dim", "global_stride",
                                "element_stride", "elemtype", "swizzle_mode", "fill_mode"});
  require(which >= 0 && b.take("tile") && b.take("b1024"));
  const state_space space = b.take_space();
  const type its = b.take_type();
  const u64 side = b.operands() == 3 ? b.number(1) : 0;
  require(side < tensor_map::most_sides - (static_cast<field>(which) == field::stride ? 1 : 0));
  instruction& made =
      b.emit(run_replace, {},
             {whole_address(b, b.at(0), space), b.constant(side), b.read(b.operands() - 1, its)});
  made.mode = which;
  made.element = its;
  made.space = space;
  made.form = {.operation = simt::memory_operation::store};
}

void run_publish(context& all, const instruction& in) {
  const context c = only(all, 0);
  warp_access from(c, in);
  warp_access to(c, in);
  from.space = state_space::shared;
  to.space = state_space::global;
  to.form = {.operation = simt::memory_operation::store};
  const std::byte* draft = from.locate_one(c.get<u64>(in.source(1), 0), tensor_map::room, 64);
  std::byte* place = to.locate_one(c.get<u64>(in.source(0), 0), tensor_map::room, 64);
  if (draft != nullptr && place != nullptr) std::memcpy(place, draft, tensor_map::room);
}

void decode_tensormap(builder& b) {
  if (b.take("replace")) {
    decode_replace(b);
    return;
  }
  require(b.take("cp_fenceproxy"));
  b.ignore_rest();
  make_collective(b.emit(in_step<run_publish>, {},
                         {whole_address(b, b.at(0), state_space::global),
                          whole_address(b, b.at(1), state_space::shared)}));
}

}  // namespace

tensor_map read_tensor_map(const context& c, const instruction& in, u64 address,
                           std::span<const s32> corner, bool loads) {
  tensor_map map;
  std::memcpy(&map, locate_map(c, in, address), sizeof map);
  if (map.mark != tensor_map::signature || map.origin >= tensor_map_origins().size())
    reject_map(c, in, "that cuTensorMapEncodeTiled has not made");
  const auto reject = [&](const std::string& why) {
    reject_map(c, in,
               fmt::format("that was encoded{}, {}", tensor_map_origins()[map.origin](), why));
  };
  if (const std::string flaw = map.flaw(); !flaw.empty()) reject("but is not valid: " + flaw);
  if (map.rank != corner.size())
    reject(fmt::format("for {}, but gives {}", base::counted(map.rank, "dimension"),
                       base::counted(corner.size(), "coordinate")));
  if (!loads && std::ranges::min(corner) < 0)
    reject("to a coordinate below zero, which only a load may have");
  if (c.launch.memory.find(map.address) == nullptr)
    reject("over memory that is not the device's, or was freed");
  return map;
}

void fill_box(const tensor_map& map, std::span<const simt::byte_range> pieces, u64 origin) {
  std::array<u16, 8> pattern{};
  pattern.fill(map.fills_with_nan ? 0x7FF7 : 0);
  for (const simt::byte_range& each : pieces)
    std::memcpy(pointer_to(origin + each.first), pattern.data(), sizeof pattern);
}

void convert_box(const tensor_map& map, std::span<const simt::byte_range> pieces, u64 origin) {
  if (map.elements < tensor_map::data::tf32) return;
  for (const simt::byte_range& each : pieces) {
    for (u32& word : std::span(pointer_to<u32>(origin + each.first), each.size / sizeof(u32)))
      word = std::isnan(from_word<float>(word)) ? 0x7FFF'E000
                                                : (word + 0xFFF + (word >> 13 & 1)) & ~0x1FFFU;
  }
}

void add_tensor_map_opcodes(opcode_table& table) { table["tensormap"] = decode_tensormap; }

}  // namespace cuvette::detail::ptx
