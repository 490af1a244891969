#include <algorithm>
#include <cstring>

#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/isa/reals.hpp"
#include "ptx/machine/access.hpp"
#include "ptx/machine/textures.hpp"

namespace cuvette::detail::ptx {
namespace {

using texel = std::array<u32, 4>;

/// How an opcode's coordinates are to be read.
struct texture_shape {
  u8 axes;
  bool is_layered = false;  ///< its first coordinate is the layer
  bool is_cube = false;
  u8 gathered = 0;  ///< for `tld4`, its channel plus one
};

class sampler {
 public:
  sampler(const context& c, const instruction& in, int lane) {
    const auto found = texture_objects().find(c.get<u64>(in.source(0), lane));
    if (found != texture_objects().end()) owner_ = c.launch.memory.find(found->second.address);
    if (owner_ == nullptr) crash(c, in, lane, "uses a texture or surface that does not exist");
    object = &found->second;
  }

  /// Zero or the border's colour if any index is negative.
  texel fetch(const std::array<s64, 3>& at) const {
    const texture_object& t = *object;
    texel made{};
    if (std::ranges::min(at) < 0)
      return gives_reals() ? std::bit_cast<texel>(t.border_colour) : made;
    const std::byte* bytes =
        owner_->at(t.address_of(at[0] * static_cast<s64>(t.texel_bytes()), at[1], at[2]));
    const int spare = 32 - t.channel.bits;
    if (spare == 0) {
      for (int i = 0; i < t.channels; ++i)
        std::memcpy(&made[i], bytes + i * sizeof(u32), sizeof(u32));
      return made;
    }
    for (int i = 0; i < t.channels; ++i) {
      std::memcpy(&made[i], bytes + i * t.channel.bytes(), t.channel.bytes());
      if (t.channel.is_signed()) made[i] = static_cast<s32>(made[i] << spare) >> spare;
      if (t.channel.kind == type_kind::half)
        made[i] = to_word(widen(made[i], format_of(type_kind::half)));
      if (!t.normalized_values || !t.channel.is_integer()) continue;
      const auto largest = static_cast<float>(~0U >> (spare + (t.channel.is_signed() ? 1 : 0)));
      made[i] = to_word(std::max(static_cast<float>(static_cast<s32>(made[i])) / largest, -1.0F));
    }
    return made;
  }

  bool gives_reals() const { return object->normalized_values || !object->channel.is_integer(); }

  /// The texel that stands for an index outside, or -1.
  s64 inside(s64 index, int axis) const {
    const s64 size = object->size[axis];
    if (index >= 0 && index < size) return index;
    const s64 turned = (index % (2 * size) + 2 * size) % (2 * size);
    const texture_border border =
        object->is_linear_memory ? texture_border::border : object->borders[axis];
    if (border == texture_border::border) return -1;
    if (border == texture_border::clamp || !object->normalized_coordinates)
      return std::clamp<s64>(index, 0, size - 1);
    return border == texture_border::wrap ? turned % size : std::min(turned, 2 * size - 1 - turned);
  }

  /// In texels. The hardware cuts a normalized coordinate to 21 bits after the point.
  double place_of(float coordinate, int axis) const {
    const double x = std::isnan(coordinate) ? 0 : std::clamp<double>(coordinate, -0x1p30, 0x1p30);
    return object->normalized_coordinates
               ? std::floor(x * 0x1p21) / 0x1p21 * static_cast<double>(object->size[axis])
               : x;
  }

  texel sample(const std::array<float, 3>& coordinates, texture_shape shape, s64 layer) const {
    const bool blends = shape.gathered != 0 || (object->interpolates && gives_reals());
    std::array<s64, 3> first{0, 0, layer};
    std::array<double, 3> weights{};
    for (int axis = 0; axis < shape.axes; ++axis) {
      // Weights have eight bits.
      const double exact = place_of(coordinates[axis], axis);
      const double place = blends ? std::floor((exact - 0.5) * 256 + 0.5) / 256 : exact;
      first[axis] = static_cast<s64>(std::floor(place));
      weights[axis] = place - std::floor(place);
    }
    const auto corner = [&](unsigned which) {
      std::array<s64, 3> at = first;
      for (int axis = 0; axis < shape.axes; ++axis) {
        at[axis] += which >> axis & 1;
        at[axis] = shape.is_cube ? std::clamp<s64>(at[axis], 0, object->size[axis] - 1)
                                 : inside(at[axis], axis);
      }
      return fetch(at);
    };
    if (!blends) return corner(0);
    if (const int channel = shape.gathered - 1; channel >= 0)
      return {corner(2)[channel], corner(3)[channel], corner(1)[channel], corner(0)[channel]};
    std::array<double, 4> sums{};
    for (unsigned which = 0; which < 1U << shape.axes; ++which) {
      double weight = 1;
      for (int axis = 0; axis < shape.axes; ++axis)
        weight *= (which >> axis & 1) != 0 ? weights[axis] : 1 - weights[axis];
      const texel one = weight != 0 ? corner(which) : texel{};
      for (int i = 0; i < 4; ++i) sums[i] += weight * from_word<float>(one[i]);
    }
    texel made{};
    std::ranges::transform(sums, made.begin(),
                           [](double x) { return to_word(static_cast<float>(x)); });
    return made;
  }

  const texture_object* object;

 private:
  const allocation* owner_ = nullptr;
};

/// Turns a direction into a place on a face of a cube, and gives the face.
int project_on_cube(std::array<float, 3>& point) {
  const auto [x, y, z] = point;
  const int axis = std::fabs(z) >= std::max(std::fabs(x), std::fabs(y)) ? 2
                   : std::fabs(y) >= std::fabs(x)                       ? 1
                                                                        : 0;
  const float major = point[axis];
  const float sign = std::copysign(1.0F, major);
  const std::array<std::array<float, 2>, 3> across{
      {{-sign * z, -y}, {x, sign * z}, {sign * x, -y}}};
  for (int i = 0; i < 2; ++i) point[i] = (across[axis][i] / std::fabs(major) + 1) / 2;
  return 2 * axis + (sign < 0 ? 1 : 0);
}

/// The sources are the handle and the coordinates, whose type is `element`.
void run_texture_fetch(context& c, const instruction& in) {
  auto shape = std::bit_cast<texture_shape>(in.mode);
  // A line is sampled as an image of one row, at y = 0.
  const int given = std::exchange(shape.axes, shape.axes == 3 && !shape.is_cube ? 3 : 2);
  for_each_lane(c.mask, [&](int lane) {
    const sampler texture(c, in, lane);
    const int first = shape.is_layered ? 2 : 1;
    const s64 faces = shape.is_cube ? 6 : 1;
    s64 layer = shape.is_layered ? std::min<s64>(c.get<u32>(in.source(1), lane),
                                                 texture.object->size[2] / faces - 1) *
                                       faces
                                 : 0;
    std::array<float, 3> point{};
    for (int axis = 0; axis < given; ++axis)
      point[axis] = c.get<float>(in.source(first + axis), lane);
    if ((in.element != f32) != texture.object->is_linear_memory ||
        (in.element != f32 && given + first > 2))
      refuse_at(c, in, "whole coordinates but for tex1Dfetch, or that on an array");
    if (shape.is_cube) layer += project_on_cube(point);
    if (layer < 0 || layer >= texture.object->size[2])
      crash(c, in, lane, "takes a texture for a cube that is none");
    const texel made =
        in.element == f32
            ? texture.sample(point, shape, layer)
            : texture.fetch({texture.inside(c.get<s32>(in.source(1), lane), 0), 0, 0});
    for (int i = 0; i < 4; ++i) c.set(in.operands[i], lane, made[i]);
  });
}

texture_shape take_shape(builder& b) {
  constexpr std::array<texture_shape, 7> shapes{
      {{1}, {2}, {3}, {1, true}, {2, true}, {3, false, true}, {3, true, true}}};
  const int found = b.take_one({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  require(found >= 0);
  return shapes[found];
}

/// The handle and the coordinates of `[handle, {x, y}]`.
std::vector<value> read_coordinates(builder& b, const operand& brackets, texture_shape shape,
                                    type its) {
  require(brackets.kind == operand_kind::address && brackets.parts.size() == 2 && its.bits == 32);
  const operand& list = brackets.parts[1];
  const auto all = b.parts(list, std::max<std::size_t>(list.parts.size(), 1));
  const std::size_t count = shape.axes + (shape.is_layered ? 1 : 0);
  require(all.size() >= count);
  std::vector<value> sources{b.read(brackets.parts[0], b64)};
  for (const operand& each : all.first(count))
    sources.push_back(b.read(each, shape.is_layered && sources.size() == 1 ? b32 : its));
  return sources;
}

void decode_texture_fetch(builder& b) {
  texture_shape shape = take_shape(b);
  if (b.name() == "tld4") shape.gathered = static_cast<u8>(b.take_one({"r", "g", "b", "a"}) + 1);
  // No texture has more than one level.
  b.take("base");
  for (int more = b.take_one({"level", "grad"}); more >= 0; --more) b.at(2 + more);
  const type result = b.take_type();
  const type of_coordinates = b.take_type();
  require(b.take("v4") && result.bits == 32 && !result.pair);
  const std::array targets{b.temporary(result), b.temporary(result), b.temporary(result),
                           b.temporary(result)};
  instruction& made =
      b.emit(run_texture_fetch, targets, read_coordinates(b, b.at(1), shape, of_coordinates));
  made.mode = std::bit_cast<u32>(shape);
  made.element = of_coordinates;
  for (int i = 0; i < 4; ++i) b.assign(b.parts(b.at(0), 4)[i], targets[i]);
}

/// The sources are the handle, the coordinates, of which x counts bytes, and what is stored.
/// `offset` says what happens outside: a trap, the nearest texel, or zero.
void run_surface_access(context& all, const instruction& in) {
  const auto shape = std::bit_cast<texture_shape>(in.mode);
  const int first = shape.is_layered ? 2 : 1;
  const int count = in.form.reads_only() ? in.targets : in.sources() - first - shape.axes;
  const std::size_t size = in.element.bytes();
  for_each_lane(all.mask, [&](int lane) {
    context c = all;
    c.mask = 1U << lane;
    const texture_object& surface = *sampler(c, in, lane).object;
    std::array<s64, 3> at{0, 0, shape.is_layered ? c.get<u32>(in.source(1), lane) : 0};
    for (int axis = 0; axis < shape.axes; ++axis)
      at[axis] = c.get<s32>(in.source(first + axis), lane);
    const std::array<s64, 3> last{
        std::max<s64>(surface.size[0] * static_cast<s64>(surface.texel_bytes()) -
                          static_cast<s64>(size * count),
                      0),
        surface.size[1] - 1, surface.size[2] - 1};
    bool outside = false;
    for (int axis = 0; axis < 3; ++axis)
      outside |= std::exchange(at[axis], std::clamp<s64>(at[axis], 0, last[axis])) != at[axis];
    if (outside && in.offset == 0) crash(c, in, lane, "goes outside a surface");
    std::byte* bytes = outside && in.offset == 2
                           ? nullptr
                           : warp_access(c, in).locate_one(surface.address_of(at[0], at[1], at[2]),
                                                           size * count, size * count);
    for (int i = 0; i < count; ++i) {
      u64 bits = in.form.reads_only()
                     ? 0
                     : c.get_bits(in.source(first + shape.axes + i), lane, in.element);
      if (bytes != nullptr)
        in.form.reads_only() ? std::memcpy(&bits, bytes + i * size, size)
                             : std::memcpy(bytes + i * size, &bits, size);
      if (in.form.reads_only()) c.set_bits(in.operands[i], lane, in.element, bits);
    }
  });
}

void decode_surface_access(builder& b) {
  const bool loads = b.name() == "suld";
  const texture_shape shape = take_shape(b);
  const int outside = b.take_one({"trap", "clamp", "zero"});
  const std::size_t count = 1 << (b.take_one({"v2", "v4"}) + 1);
  const type its = b.take_type();
  require(b.take("b") && outside >= 0 && its.kind == type_kind::bits && its.bits <= 64);
  drop_cache_hints(b);
  std::vector<value> targets;
  std::vector<value> sources = read_coordinates(b, b.at(loads ? 1 : 0), shape, b32);
  const auto parts = b.parts(b.at(loads ? 0 : 1), count);
  for (const operand& each : parts)
    loads ? targets.push_back(b.temporary(its)) : sources.push_back(b.read(each, its));
  instruction& made = b.emit(run_surface_access, targets, sources);
  made.mode = std::bit_cast<u32>(shape);
  made.offset = outside;
  made.element = its;
  made.space = state_space::global;
  made.form.operation = loads ? simt::memory_operation::load : simt::memory_operation::store;
  for (std::size_t i = 0; i < targets.size(); ++i) b.assign(parts[i], targets[i]);
}

}  // namespace

void add_texture_opcodes(opcode_table& table) {
  table["tex"] = table["tld4"] = decode_texture_fetch;
  table["suld"] = table["sust"] = decode_surface_access;
}

}  // namespace cuvette::detail::ptx
