// What a warp does with matrices as a whole: `mma`, `wmma`, `ldmatrix`, `stmatrix` and `movmatrix`.

#include <cstring>

#include "base/text.hpp"
#include "ptx/isa/accesses.hpp"
#include "ptx/isa/fragments.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

using simt::memory_operation;

constexpr int most_elements = 4096;

/// Its sources are the registers of A, B and C.
struct warp_product : extension {
  product_form form;
  std::array<fragment, 3> given;
  std::array<std::size_t, 3> starts{};
  fragment result;
};

template <class Word>
void run_product(context& c, const instruction& in) {
  if (c.launch.options.traces) return;
  const auto& product = static_cast<const warp_product&>(*in.more);
  std::array<std::array<Word, most_elements>, 3> matrices;
  for (std::size_t i = 0; i < 3; ++i)
    product.given[i].gather(c, std::span(product.sources).subspan(product.starts[i]),
                            matrices[i].data());
  multiply(product.form, matrices[0].data(), matrices[1].data(), matrices[2].data());
  product.result.scatter(c, matrices[2].data(), product.targets);
  // Lanes that exchange values have finished their reads.
  c.launch.notify([&](simt::observer& watcher) {
    watcher.warp_met({c.own_warp.index, c.mask}, simt::warp_operation::ballot);
  });
}

void decode_product(builder& b, bool is_wmma) {
  if (b.has("sp") || b.has("sp::ordered_metadata"))
    throw unknown_form{fmt::format("the sparse product '{}'", b.opcode())};
  auto made = std::make_unique<warp_product>();
  product_form& form = made->form = take_product_shape(b);
  require(b.take("sync") && b.take("aligned") && form.m * form.n <= 256 &&
          std::max(form.m, form.n) * form.k <= most_elements);
  // The fragments of a wmma are the same for either layout.
  require(is_wmma ? b.take_one({"row", "col"}) >= 0 && b.take_one({"row", "col"}) >= 0
                  : b.take("row") && b.take("col"));
  form.d = take_matrix_type(b);
  const bool omits_factors =
      is_wmma &&
      std::ranges::count_if(b.modifiers(),
                            [](auto each) { return type_named(each).has_value(); }) == 1 &&
      !form.d.is_integer();
  form.a = omits_factors ? f16 : take_matrix_type(b);
  form.b = omits_factors ? form.a : take_matrix_type(b);
  form.c = take_matrix_type(b);
  form.saturates = form.a.is_integer() && b.take("satfinite");
  form.counts_differences = b.take("xor");
  require(form.a.bits != 1 || (b.take("popc") && (form.counts_differences || b.take("and"))));
  if (form.a.kind == type_kind::half && form.k == 4)
    throw unknown_form{"Volta's mma.m8n8k4 of halves"};
  form.step = is_wmma && form.a.kind == type_kind::tf32 ? 4 : form.k;
  form.goes_by_halves = form.a.is_narrow_real() && form.a.bits == 8;
  require(form.a.is_integer() || form.k <= (form.goes_by_halves ? 32 : 16));
  const std::array types{form.a, form.b, form.c};
  for (std::size_t i = 0; i < 3; ++i) {
    made->given[i] = {static_cast<matrix_role>(i), form, types[i]};
    made->starts[i] = made->sources.size();
    std::ranges::copy(matrix_sources(b, b.at(i + 1), types[i], made->given[i].registers()),
                      std::back_inserter(made->sources));
  }
  made->result = {matrix_role::sums, form, form.d};
  made->targets = matrix_targets(b, b.at(0), form.d, made->result.registers());
  require(
      std::ranges::all_of(types, [&](type each) { return (each.bits == 64) == (form.d == f64); }));
  b.emit(form.d == f64 ? run_product<u64> : run_product<u32>);
  if (form.d == f64) round_last(b, take_rounding(b).value_or(rounding::nearest));
  make_collective(b.last());
  b.extend(std::move(made));
}

/// A fragment's way to or from memory, in which its lines are `stride` elements apart.
struct fragment_move : extension {
  fragment held;
  int length = 0;          ///< of a line of the matrix, as `multiply` takes it
  bool is_across = false;  ///< memory has it the other way round
};

void require_aligned_matrix(const context& c, const instruction& in, u64 address, u64 stride_bits,
                            int needed) {
  if (address % needed == 0 && stride_bits % 128 == 0) return;
  fail(c, in, simt::finding_kind::misaligned_access,
       address % needed != 0
           ? fmt::format("has a wmma matrix that needs a multiple of {} bytes, and is {} past one",
                         needed, address % needed)
           : fmt::format(
                 "has a wmma matrix whose lines are {} bytes apart, which is no multiple of 16",
                 stride_bits / 8));
}

/// The sources are the address and the stride.
template <class Word>
void run_fragment_move(context& c, const instruction& in) {
  const auto& move = static_cast<const fragment_move&>(*in.more);
  const bool loads = in.form.reads_only();
  const u64 start = c.get<u64>(in.source(0), 0);
  const u64 stride = c.get<u32>(in.source(1), 0);
  const int bits = in.element.bits;
  require_aligned_matrix(c, in, start, in.mode != 0 ? stride * bits : 0, 16);
  // Elements that follow one another in a register and in memory move together.
  const int parts = move.held.parts();
  const bool is_packed = parts > 1 && (move.held.index_of(0, 0, 1) - move.held.index_of(0, 0, 0) ==
                                       1) != move.is_across;
  const int run = is_packed ? parts : 1;
  const std::size_t size = run * bits / 8;
  const std::vector<slot>& registers = loads ? move.targets : move.sources;
  for (int reg = 0; reg < move.held.registers(); ++reg) {
    Word* words = c.words<Word>(registers[reg]);
    for (int part = 0; part < parts; part += run) {
      warp_access place(c, in);
      for (int lane = 0; lane < warp_size; ++lane) {
        const auto [line, along] = std::div(move.held.index_of(reg, lane, part), move.length);
        place.addresses[lane] =
            start + (move.is_across ? along * stride + line : line * stride + along) * bits / 8;
      }
      const auto piece = [&](int lane) {
        return reinterpret_cast<std::byte*>(words + lane) + part * bits / 8;
      };
      place.locate(size, size, [&](int lane) {
        return std::memcmp(piece(lane), place.bytes[lane], size) == 0;
      });
      for_each_lane(place.lanes, [&](int lane) {
        loads ? std::memcpy(piece(lane), place.bytes[lane], size)
              : std::memcpy(place.bytes[lane], piece(lane), size);
      });
    }
  }
  for (std::size_t reg = move.held.registers(); reg < move.targets.size(); ++reg)
    std::copy_n(c.words<Word>(registers[reg % move.held.registers()]), warp_size,
                c.words<Word>(registers[reg]));
}

void decode_fragment_move(builder& b, bool loads) {
  const int which = b.take_one({"a", "b", "c", "d"});
  const product_form shape = take_product_shape(b);
  const int layout = b.take_one({"row", "col"});
  require(which >= 0 && layout >= 0 && b.take("sync") && b.take("aligned"));
  const state_space space = b.take_space();
  const type its = take_matrix_type(b);
  const auto role = static_cast<matrix_role>(std::min(which, 2));
  auto made = std::make_unique<fragment_move>();
  made->held = {role, shape, its};
  made->length = role == matrix_role::sums ? shape.m : shape.k;
  made->is_across = (role == matrix_role::a) == (layout == 1);
  require(its.bits >= 8 || !made->is_across);
  const int lines = made->held.registers() * made->held.parts() * warp_size / made->length;
  const bool has_stride = b.operands() > 2;
  const value stride =
      has_stride ? b.read(2, b32) : b.constant(made->is_across ? lines : made->length);
  loads ? made->targets = matrix_targets(b, b.at(0), its, made->held.registers())
        : made->sources = matrix_sources(b, b.at(1), its, made->held.registers());
  instruction& move =
      b.emit(its.bits == 64 ? in_step<run_fragment_move<u64>> : in_step<run_fragment_move<u32>>, {},
             {whole_address(b, b.at(loads ? 1 : 0), space), stride});
  move.space = space;
  move.element = its;
  move.mode = has_stride ? 1 : 0;
  move.form.operation = loads ? memory_operation::load : memory_operation::store;
  make_collective(move);
  b.extend(std::move(made));
}

void decode_wmma(builder& b) {
  const int kind = b.take_one({"load", "store", "mma"});
  require(kind >= 0);
  kind == 2 ? decode_product(b, true) : decode_fragment_move(b, kind == 0);
}

/// A tile of 8 by 8 halves, which is a register of a warp.
using tile = std::array<std::array<u16, 8>, 8>;

tile transposed(const tile& given) {
  tile made;
  for (int i = 0; i < 64; ++i) made[i % 8][i / 8] = given[i / 8][i % 8];
  return made;
}

/// Eight lanes give the addresses of each tile's lines. `mode` says whether tiles are transposed.
void run_tile_move(context& c, const instruction& in) {
  const bool loads = in.form.reads_only();
  const int count = loads ? in.targets : in.sources() - 1;
  std::array<tile, 4> tiles{};
  const auto turned = [&](const tile& each) { return in.mode != 0 ? transposed(each) : each; };
  for (int i = 0; !loads && i < count; ++i) {
    std::memcpy(&tiles[i], c.words<u32>(in.source(i + 1)), sizeof(tile));
    tiles[i] = turned(tiles[i]);
  }
  const auto line = [&](int lane) { return tiles[lane / 8][lane % 8].data(); };
  warp_access place(c, in, in.source(0), in.offset);
  place.lanes = all_lanes >> (warp_size - 8 * count);
  place.locate(16, 16,
               [&](int lane) { return std::memcmp(line(lane), place.bytes[lane], 16) == 0; });
  if (place.lanes != 0 && place.holder != &c.own_block)
    fail(c, in, simt::finding_kind::illegal_address,
         "moves a matrix that is not in its block's shared memory");
  for_each_lane(place.lanes, [&](int lane) {
    loads ? std::memcpy(line(lane), place.bytes[lane], 16)
          : std::memcpy(place.bytes[lane], line(lane), 16);
  });
  for (int i = 0; loads && i < count; ++i) {
    tiles[i] = turned(tiles[i]);
    std::memcpy(c.words<u32>(in.operands[i]), &tiles[i], sizeof(tile));
  }
}

void decode_tile_move(builder& b) {
  const bool loads = b.name() == "ldmatrix";
  const int doublings = b.take_one({"x1", "x2", "x4"});
  require(doublings >= 0 && b.take("sync") && b.take("aligned") && b.take("m8n8") && b.take("b16"));
  std::vector<value> targets;
  std::vector<value> sources;
  for (const operand& each : b.parts(b.at(loads ? 0 : 1), 1 << doublings))
    loads ? targets.push_back({b.target(each, b32), b32}) : sources.push_back(b.read(each, b32));
  instruction& made =
      emit_access(b, in_step<run_tile_move>, b.at(loads ? 1 : 0), b.take_space(), targets, sources);
  made.mode = b.take("trans") ? 1 : 0;
  made.form.operation = loads ? memory_operation::load : memory_operation::store;
  made.role = loads ? value_role::none : value_role::stores;
  make_collective(made);
}

void decode_movmatrix(builder& b) {
  require(b.take("sync") && b.take("aligned") && b.take("m8n8") && b.take("trans") &&
          b.take("b16"));
  const handler turn = [](context& c, const instruction& in) {
    tile held;
    std::memcpy(&held, c.words<u32>(in.source(0)), sizeof held);
    held = transposed(held);
    std::memcpy(c.words<u32>(in.operands[0]), &held, sizeof held);
  };
  make_collective(b.emit(turn, {{b.target(b.at(0), b32), b32}}, {b.read(1, b32)}));
}

}  // namespace

void add_matrix_opcodes(opcode_table& table) {
  table["mma"] = [](builder& b) { decode_product(b, false); };
  table["wmma"] = decode_wmma;
  table["ldmatrix"] = table["stmatrix"] = decode_tile_move;
  table["movmatrix"] = decode_movmatrix;
}

}  // namespace cuvette::detail::ptx
