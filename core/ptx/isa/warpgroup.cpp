// What the four warps of a warpgroup do together: `wgmma` and `setmaxnreg`. Each warp works out its
// own rows of a product at once, and the checker is told that they are not there until the wait.

#include <cstring>

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/isa/accesses.hpp"
#include "ptx/isa/fragments.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"
#include "ptx/machine/tensor_map.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {
namespace {

constexpr int warps_in_group = simt::warpgroup_size / warp_size;
constexpr int rows_of_warp = 16;
constexpr u32 line_bytes = 32;  // of a factor, along k

/// Its sources are the sums, and then A if that is in registers.
struct group_product : extension {
  product_form form;
  fragment a, sums;
  bool is_a_turned = false, is_b_turned = false;  ///< so that k is the slower index
};

/// Where a factor lies in shared memory.
struct descriptor {
  explicit descriptor(u64 bits)
      : start((bits & 0x3FFF) << 4),
        leading((bits >> 16 & 0x3FFF) << 4),
        stride((bits >> 32 & 0x3FFF) << 4),
        shift(bits >> 49 & 7),
        swizzle((4 - (bits >> 62)) % 4) {}

  /// Of 16 bytes along k.
  u32 along(u32 line, u32 half) const {
    return placed(line / 8 * stride + (line % 8 * 16 << swizzle) +
                  half * (swizzle != 0 ? 16 : leading));
  }

  /// Of one element each of 8 lines.
  u32 across(u32 octet, u32 k) const {
    const u32 within = k % 8 * 16 << swizzle;
    if (swizzle == 0) return placed(octet * stride + within + k / 8 * leading);
    return placed((octet >> swizzle) * leading + octet % (1 << swizzle) * 16 + within +
                  k / 8 * stride);
  }

  u32 placed(u32 offset) const { return swizzled(start + offset, swizzle, shift); }

  u32 start, leading, stride, shift, swizzle;
};

template <int Bits>
void spread(const std::byte* piece, u32* to, std::size_t step) {
  std::array<u32, 4> words;
  std::memcpy(words.data(), piece, sizeof words);
  for (u32 i = 0; i < 128 / Bits; ++i)
    to[i * step] = words[i * Bits / 32] >> i * Bits % 32 & ~0U >> (32 - Bits);
}

/// Reads some lines of a factor.
void fetch(const context& c, const instruction& in, descriptor where, bool is_turned, u32 first,
           u32 count, int bits, u32* lines) {
  const u32 k = 8 * line_bytes / bits;
  const u32 own = c.own_block.rank << rank_shift;
  std::array<simt::byte_range, 512> pieces;
  for (u32 i = 0; i < 2 * count; ++i)
    pieces[i] = {own + (is_turned ? where.across(first / 8 + i / k, i % k)
                                  : where.along(first + i / 2, i % 2)),
                 16};
  const std::optional<u64> origin =
      warp_access(c, in).locate_pieces({pieces.data(), 2 * count}, std::max(bits / 8, 1));
  if (c.launch.options.traces) return;
  if (!origin) std::fill_n(lines, count * k, 0);
  for (u32 i = 0; origin && i < 2 * count; ++i) {
    const auto* piece = pointer_to<std::byte>(*origin + pieces[i].first);
    u32* to = lines + i * k / 2;
    is_turned    ? spread<16>(piece, lines + i / k * 8 * k + i % k, k)
    : bits == 16 ? spread<16>(piece, to, 1)
    : bits == 8  ? spread<8>(piece, to, 1)
    : bits == 32 ? spread<32>(piece, to, 1)
                 : spread<1>(piece, to, 1);
  }
}

std::span<warp> warpgroup_of(const context& c, const instruction& in) {
  const std::size_t first = c.own_warp.index - c.own_warp.index % warps_in_group;
  if (first + warps_in_group > c.own_block.warps.size())
    fail(c, in, simt::finding_kind::divergent_warp,
         "needs a warpgroup of 128 threads, but the block ends within its own");
  return std::span(c.own_block.warps).subspan(first, warps_in_group);
}

simt::queue_key queue_of(const context& c) {
  return {simt::queue_key::work::products, c.own_warp.index / warps_in_group};
}

void require_fence(const context& c, const instruction& in) {
  const simt::code_site site = c.call.site_of(in);
  if (c.own_warp.products.has_fenced || !c.launch.options.checks ||
      !c.launch.is_first_finding(site))
    return;
  const simt::source_place place = c.launch.kernel.source_line(site);
  simt::finding_log::instance().add(
      simt::finding_kind::accumulator_in_flight, place,
      fmt::format("accumulator in flight: {} starts its first wgmma at {}, with no wgmma.fence "
                  "between the writes of its registers and that",
                  c.launch.name_thread(c.own_block, c.own_warp, 0), place.text()));
}

/// The sources are the descriptors, and whether to add to the sums.
void run_group_product(context& c, const instruction& in) {
  const auto& product = static_cast<const group_product&>(*in.more);
  const product_form& form = product.form;
  warpgroup_of(c, in);
  require_fence(c, in);
  std::vector<u32>& words = c.launch.scratch;
  words.resize(std::max<std::size_t>(words.size(), (form.m + form.n) * form.k + form.m * form.n));
  u32* a = words.data();
  u32* b = a + std::ptrdiff_t{form.m} * form.k;
  u32* sums = b + std::ptrdiff_t{form.n} * form.k;

  product_queue& queue = c.own_warp.products;
  queue.latest = queue.committed + 1;
  c.launch.notify([](simt::observer& watcher) { watcher.begin_operation(); });
  if (const auto held = std::span(product.sources).subspan(product.targets.size()); !held.empty()) {
    product.a.gather(c, held, a);
  } else {
    fetch(c, in, descriptor(c.get<u64>(in.source(0), 0)), product.is_a_turned,
          c.own_warp.index % warps_in_group * rows_of_warp, rows_of_warp, form.a.bits, a);
  }
  fetch(c, in, descriptor(c.get<u64>(in.source(1), 0)), product.is_b_turned, 0, form.n, form.b.bits,
        b);
  c.launch.notify([&](simt::observer& watcher) { watcher.enqueue(queue_of(c), queue.latest); });
  if (c.launch.options.traces) return;

  c.get<bool>(in.source(2), 0) ? product.sums.gather(c, product.sources, sums)
                               : void(std::fill_n(sums, form.m * form.n, 0));
  multiply(form, a, b, sums);
  product.sums.scatter(c, sums, product.targets);
}

void decode_group_product(builder& b) {
  if (b.has("sp")) throw unknown_form{fmt::format("the sparse product '{}'", b.opcode())};
  auto made = std::make_unique<group_product>();
  product_form& form = made->form = take_product_shape(b);
  form.c = form.d = take_matrix_type(b);
  form.a = take_matrix_type(b);
  form.b = take_matrix_type(b);
  require(form.m == 64 && form.k * form.a.bits == 8 * line_bytes && form.a.bits == form.b.bits &&
          form.a.bits <= 32 && form.d.bits <= 32);
  form.m = rows_of_warp;
  form.step = form.k;
  form.fraction_bits = form.a.bits == 8 ? 13 : 25;
  form.saturates = b.take("satfinite");
  require(form.a.bits != 1 || (b.take("and") && b.take("popc")));
  made->sums = {matrix_role::sums, form, form.d};
  made->sources = made->targets = matrix_targets(b, b.at(0), form.d, made->sums.registers());
  const bool holds_a = b.at(1).kind == operand_kind::vector;
  if (holds_a) {
    made->a = {matrix_role::a, form, form.a};
    std::ranges::copy(matrix_sources(b, b.at(1), form.a, made->a.registers()),
                      std::back_inserter(made->sources));
  }
  if (!form.a.is_integer())
    form.negates = static_cast<s32>(b.number(4)) != static_cast<s32>(b.number(5));
  if (form.a.bits == 16) {
    made->is_a_turned = !holds_a && b.number(6) != 0;
    made->is_b_turned = b.number(holds_a ? 6 : 7) != 0;
  }
  instruction& product =
      b.emit(in_step<run_group_product>, {},
             {holds_a ? b.constant(0, b64) : b.read(1, b64), b.read(2, b64), b.read(3, pred)});
  product.space = state_space::shared;
  product.form.order = simt::memory_order::tensor_core;
  product.role = value_role::accumulates;
  make_collective(product);
  b.extend(std::move(made));
}

/// `mode` is how many groups may stay pending.
u32 group_due(const context& c, const instruction& in) {
  const u32 committed = c.own_warp.products.committed;
  return committed - std::min(committed, in.mode);
}

// A product is one operation of all four warps. So one thread that has waited may release a stage
// for them all, as the kernels of CUTLASS do.
const char* lacks_products(const context& c, const instruction& in) {
  if (const char* lack = lacks_lanes(c, in)) return lack;
  const u32 due = std::min(group_due(c, in), c.own_warp.products.latest);
  const auto lags = [&](const warp& each) { return each.products.committed < due; };
  return std::ranges::any_of(warpgroup_of(c, in), lags)
             ? "the rest of its warpgroup to commit the same wgmma"
             : nullptr;
}

void run_group_wait(context& c, const instruction& in) {
  product_queue& queue = c.own_warp.products;
  queue.finished = std::max(queue.finished, group_due(c, in));
  queue.wait = {c.call.site_of(in), queue.committed};
  c.launch.notify([&](simt::observer& watcher) {
    watcher.await({c.own_warp.index, c.mask}, c.call.site_of(in), queue_of(c), queue.finished);
  });
}

void decode_wgmma(builder& b) {
  require(b.take("sync") && b.take("aligned"));
  if (b.take("mma_async")) {
    decode_group_product(b);
  } else if (b.take("fence")) {
    make_collective(
        b.emit([](context& c, const instruction&) { c.own_warp.products.has_fenced = true; }));
  } else if (b.take("commit_group")) {
    make_collective(b.emit([](context& c, const instruction&) {
      ++c.own_warp.products.committed;
      ++c.launch.changes;
    }));
  } else {
    require(b.take("wait_group"));
    instruction& made = b.emit(run_group_wait);
    made.mode = static_cast<u32>(b.number(0));
    make_collective(made).awaited = lacks_products;
  }
}

/// `mode` is the new number for each thread.
const char* lacks_registers(const context& c, const instruction& in) {
  if (const char* lack = lacks_lanes(c, in)) return lack;
  constexpr int of_multiprocessor = 65536;
  const int at_start = c.launch.kernel.resources().registers;
  int total = static_cast<int>(in.mode);
  for (const warp& each : c.own_block.warps) {
    if (&each != &c.own_warp) total += each.registers != 0 ? each.registers : at_start;
  }
  return total * warp_size > of_multiprocessor
             ? "more registers than setmaxnreg.dec leaves of a multiprocessor's 65,536"
             : nullptr;
}

void decode_setmaxnreg(builder& b) {
  const int direction = b.take_one({"dec", "inc"});
  require(direction >= 0 && b.take("sync") && b.take("aligned") && b.take("u32"));
  instruction& made = make_collective(b.emit([](context& c, const instruction& in) {
    c.own_warp.registers = static_cast<int>(in.mode);
    ++c.launch.changes;
  }));
  made.mode = static_cast<u32>(b.number(0));
  // Unoptimized code starts with another number.
  if (direction == 1 && !b.owner().is_unoptimized()) made.awaited = lacks_registers;
}

}  // namespace

void add_warpgroup_opcodes(opcode_table& table) {
  table["wgmma"] = decode_wgmma;
  table["setmaxnreg"] = decode_setmaxnreg;
}

}  // namespace cuvette::detail::ptx
