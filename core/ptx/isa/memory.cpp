#include <cstring>

#include "ptx/isa/accesses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/isa/reals.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

using simt::memory_operation;
using simt::memory_order;

template <class T>
T read_bytes(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void run_load(context& c, const instruction& in) {
  warp_access from(c, in, in.source(0), in.offset);
  from.locate(sizeof(T) * in.targets, sizeof(T) * in.targets);
  for (int i = 0; i < in.targets; ++i) {
    auto* out = c.words<word_of<T>>(in.operands[i]);
    if (from.is_contiguous && in.targets == 1 && sizeof(T) >= 4) {
      std::memcpy(out, from.bytes[0], sizeof(T) * warp_size);
    } else if (from.lanes == all_lanes) {
      for (int lane = 0; lane < warp_size; ++lane)
        out[lane] = to_word(read_bytes<T>(from.bytes[lane] + i * sizeof(T)));
    } else {
      for_each_lane(c.mask, [&](int lane) {
        out[lane] = (from.lanes >> lane & 1) != 0
                        ? to_word(read_bytes<T>(from.bytes[lane] + i * sizeof(T)))
                        : 0;
      });
    }
  }
  if (in.form.strong()) from.note_poll(std::countr_zero(c.mask));
}

template <class T>
void run_store(context& c, const instruction& in) {
  const int count = in.sources() - 1;
  warp_access to(c, in, in.source(0), in.offset);
  const auto stores_same = [&](int lane) {
    // A lower lane's store to the same address comes first.
    int last = -1;
    for_each_lane(to.lanes & (lane_bits[lane] - 1), [&](int other) {
      if (to.addresses[other] == to.addresses[lane]) last = other;
    });
    bool same = true;
    for (int i = 0; i < count; ++i) {
      const slot source = in.source(i + 1);
      same &= c.get<T>(source, lane) ==
              (last >= 0 ? c.get<T>(source, last) : read_bytes<T>(to.bytes[lane] + i * sizeof(T)));
    }
    return same;
  };
  to.locate(sizeof(T) * count, sizeof(T) * count, stores_same);
  if (in.form.strong() && to.where != nullptr)
    for_each_lane(to.lanes, [&](int lane) { c.launch.changes += stores_same(lane) ? 0 : 1; });
  for (int i = 0; i < count; ++i) {
    const auto* values = c.words<word_of<T>>(in.source(i + 1));
    if (to.is_contiguous && count == 1 && sizeof(T) >= 4) {
      std::memcpy(to.bytes[0], values, sizeof(T) * warp_size);
    } else {
      for_each_lane(to.lanes, [&](int lane) {
        std::memcpy(to.bytes[lane] + i * sizeof(T), &values[lane], sizeof(T));
      });
    }
  }
}

/// A kernel's argument, at the host address in `offset`.
template <class T>
void run_argument_load(context& c, const instruction& in) {
  for (int i = 0; i < in.targets; ++i)
    c.fill(in.operands[i], read_bytes<T>(pointer_to<std::byte>(in.offset) + i * sizeof(T)));
}

/// An argument or a result of a call, at `offset` in local memory.
template <class T>
void run_parameter_move(context& c, const instruction& in) {
  std::byte* const first = c.call.local.data() + in.offset;
  const std::size_t stride = c.call.code().local_bytes;
  for (int i = 0; i < in.count; ++i) {
    auto* words = c.words<word_of<T>>(in.operands[i]);
    std::byte* const place = first + i * sizeof(T);
    if (in.targets > 0) {
      for_each_lane(c.mask,
                    [&](int lane) { words[lane] = to_word(read_bytes<T>(place + stride * lane)); });
    } else {
      for_each_lane(c.mask,
                    [&](int lane) { std::memcpy(place + stride * lane, &words[lane], sizeof(T)); });
    }
  }
}

/// The type of each element, and how many. 128 bits count as two halves.
std::pair<type, std::size_t> take_elements(builder& b) {
  const std::size_t count = 1 << (b.take_one({"v2", "v4", "v8"}) + 1);
  const type its = b.take_type();
  require(its != pred && its.bytes() * count <= 32);
  return its.bits == 128 ? std::pair(b64, 2 * count) : std::pair(its, count);
}

/// The optimizer widens loads to whole vectors. It also makes those that cannot fault, of a fixed
/// place in shared memory, ahead of their condition; the unoptimized code has them in their place.
void note_optimizations(builder& b, const operand& brackets, std::span<const operand> targets) {
  instruction& made = b.last();
  for (std::size_t i = 0; targets.size() > 1 && i < targets.size(); ++i)
    made.dropped_targets |= b.is_dropped(targets[i]) ? 1 << i : 0;
  made.may_be_speculated =
      b.owner().has_unoptimized_twin() && b.space_of(brackets.parts[0]) == state_space::shared;
}

void decode_transfer(builder& b) {
  if (b.take("async")) {
    decode_signalling_store(b);
    return;
  }
  const bool loads = b.name() != "st";
  const state_space space = b.take_space();
  simt::access_form form =
      take_form(b, loads ? memory_operation::load : memory_operation::store, memory_order::weak);
  // In `thrust::unique` a block overwrites what earlier ones have read, once their relaxed flags
  // say so. CUB counts on the dependencies between values there, which PTX's rules leave out.
  if (form.strong() && space != state_space::shared && b.is_librarys_own())
    form.order = loads ? memory_order::acquire : memory_order::release;
  drop_cache_hints(b);
  const auto [its, count] = take_elements(b);
  const operand& brackets = b.at(loads ? 1 : 0);
  const auto parts = b.parts(b.at(loads ? 0 : 1), count);
  std::vector<value> targets;
  std::vector<value> sources;
  for (const operand& each : parts)
    loads ? targets.push_back(b.temporary(its)) : sources.push_back(b.read(each, its));

  const bool extends = loads && its.is_signed() && its.bits < 32;
  with_type<u8, s8, u16, s16, u32, u64>(
      {extends ? its.kind : type_kind::bits, its.bits}, [&]<class T>(T) {
        using plain = std::make_unsigned_t<T>;
        if (const auto offset = space == state_space::parameter
                                    ? b.local_parameter(brackets, count * sizeof(T))
                                    : std::nullopt) {
          b.emit(run_parameter_move<T>, targets, sources).offset = *offset;
        } else if (const auto address = loads && space == state_space::parameter
                                            ? b.argument(brackets, count * sizeof(T))
                                            : std::nullopt) {
          b.emit(run_argument_load<T>, targets, {}).offset =
              static_cast<s64>(address_of(device_memory::instance().find(*address)->at(*address)));
        } else {
          instruction& made = emit_access(b, loads ? run_load<T> : run_store<plain>, brackets,
                                          space, targets, sources);
          made.form = form;
          if (!loads && space != state_space::local) made.role = value_role::stores;
          if (loads) note_optimizations(b, brackets, parts);
        }
      });
  for (std::size_t i = 0; i < targets.size(); ++i) b.assign(parts[i], targets[i]);
}

/// The sources after the address are an operand for each element, and for `cas` as many again.
void run_atomic(context& c, const instruction& in) {
  const int count = static_cast<int>(in.mode);
  const std::size_t size = in.element.bytes();
  const bool swaps = in.form.operation == memory_operation::compare_and_swap;
  warp_access place(c, in, in.source(0), in.offset);
  place.locate(size * count, size * count);
  for_each_lane(place.lanes, [&](int lane) {
    std::array<u64, 8> old{};
    std::array<u64, 8> next{};
    bool matches = true;
    for (int i = 0; i < count; ++i) {
      std::memcpy(&old[i], place.bytes[lane] + i * size, size);
      const u64 operand =
          c.get_bits(in.source(1 + i), lane, in.element) << (64 - 8 * size) >> (64 - 8 * size);
      matches &= !swaps || old[i] == operand;
      next[i] = swaps ? c.get_bits(in.source(1 + count + i), lane, in.element)
                      : in.combine(old[i], operand, place.form.space);
    }
    bool changed = false;
    for (int i = 0; i < count; ++i) {
      if (matches && std::memcmp(&old[i], &next[i], size) != 0) {
        std::memcpy(place.bytes[lane] + i * size, &next[i], size);
        changed = true;
      }
      if (in.targets > 0) c.set_bits(in.operands[i], lane, in.element, old[i]);
    }
    c.launch.changes += changed ? 1 : 0;
    if (!changed && in.targets > 0) place.note_poll(lane);
  });
}

void decode_atomic(builder& b) {
  if (b.take("async")) {
    decode_signalling_store(b);
    return;
  }
  const state_space space = b.take_space();
  const bool swaps = b.take("cas");
  const bool looks = b.name() == "atom" && !b.is_dropped(b.at(0));
  const simt::access_form form = take_form(b,
                                           swaps           ? memory_operation::compare_and_swap
                                           : b.has("exch") ? memory_operation::atomic_exchange
                                           : !looks        ? memory_operation::atomic_reduction
                                                           : memory_operation::atomic_update,
                                           memory_order::relaxed);
  drop_cache_hints(b);
  const auto [its, count] = take_elements(b);
  const std::size_t first = b.name() == "atom" ? 1 : 0;
  std::vector<value> targets(count * first);
  std::vector<value> sources;
  for (value& each : targets) each = b.temporary(its);
  for (std::size_t i = 1; i <= (swaps ? 2 : 1); ++i) {
    for (const operand& each : b.parts(b.at(first + i), count))
      sources.push_back(b.read(each, its));
  }
  const combination combine = swaps ? nullptr : take_combination(b, its);
  instruction& made = emit_access(b, run_atomic, b.at(first), space, targets, sources);
  made.form = form;
  made.element = its;
  made.mode = static_cast<u32>(count);
  made.combine = combine;
  made.role = value_role::stores;
  for (std::size_t i = 0; i < targets.size(); ++i) b.assign(b.parts(b.at(0), count)[i], targets[i]);
}

template <type_kind Kind, class Meaning>
combination on_narrow_reals(Meaning /*lambda*/) {
  return [](u64 old, u64 operand, simt::memory_space) -> u64 {
    const auto half = [&](int shift) {
      const auto part = [&](u64 all) {
        return widen(static_cast<u32>(all >> shift), format_of(Kind));
      };
      return narrow(Meaning{}(part(old), part(operand)), format_of(Kind)) << shift;
    };
    return half(0) | half(16);
  };
}

template <type_kind Kind>
combination narrow_combination(int operation) {
  return operation == 0 ? on_narrow_reals<Kind>([](float x, float y) { return x + y; })
         : operation == 1
             ? on_narrow_reals<Kind>([](float x, float y) { return extreme_of<true>(x, y); })
             : on_narrow_reals<Kind>([](float x, float y) { return extreme_of<false>(x, y); });
}

template <class T, class Meaning>
combination on_values(Meaning /*lambda*/) {
  return [](u64 old, u64 operand, simt::memory_space) -> u64 {
    return to_word<T>(Meaning{}(from_word<T>(static_cast<word_of<T>>(old)),
                                from_word<T>(static_cast<word_of<T>>(operand))));
  };
}

}  // namespace

simt::access_form take_form(builder& b, memory_operation operation, memory_order usual) {
  using enum memory_order;
  constexpr std::array orders{weak, volatile_access, relaxed, acquire, release, acquire_release};
  const int order = b.take_one({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
  const int scope = b.take_one({"gpu", "sys", "cta", "cluster"});
  b.take("mmio");
  return {.operation = operation,
          .order = order >= 0 ? orders[order] : usual,
          .scope = scope == 2   ? simt::memory_scope::block
                   : scope == 3 ? simt::memory_scope::cluster
                                : simt::memory_scope::device};
}

void drop_cache_hints(builder& b) {
  if (b.has("L2::cache_hint")) b.at(b.operands() - 1);
  b.drop({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"});
  b.drop_starting("L1::");
  b.drop_starting("L2::");
}

instruction& emit_access(builder& b, handler run, const operand& brackets, state_space space,
                         std::span<const value> targets, std::vector<value> sources) {
  const auto [base, offset] = b.address(brackets, space);
  sources.insert(sources.begin(), base);
  instruction& made = b.emit(run, targets, sources);
  made.offset = offset;
  made.space = space;
  made.narrow_address = base.its.bits <= 32;
  return made;
}

value whole_address(builder& b, const operand& brackets, state_space space) {
  const auto [base, offset] = b.address(brackets, space);
  const value sum =
      b.compute([](u64 x, u64 y) { return x + y; }, b.resized(base, b64), b.constant(offset, b64));
  return space == state_space::shared ? b.compute([](u64 x) { return x & UINT32_MAX; }, sum) : sum;
}

int take_operation(builder& b) {
  const int operation = b.take_one({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch"});
  require(operation >= 0);
  return operation;
}

combination take_combination(builder& b, type its) {
  const combination found = combination_of(take_operation(b), its);
  require(found != nullptr && (!its.is_narrow_real() || b.take("noftz")));
  return found;
}

combination combination_of(int operation, type its) {
  if (its.is_narrow_real()) {
    if (operation > 2 || (its.kind != type_kind::half && its.kind != type_kind::bfloat))
      return nullptr;
    return its.kind == type_kind::half ? narrow_combination<type_kind::half>(operation)
                                       : narrow_combination<type_kind::bfloat>(operation);
  }
  if (its.kind == type_kind::real) {
    if (operation != 0) return nullptr;
    if (its == f64) {
      // A NaN passes as it is, even one that signals.
      return on_values<double>([](double x, double y) {
        return std::isnan(y) ? y : std::isnan(x) ? x : x + y;
      });
    }
    // Only the units beside global memory flush subnormal values.
    return [](u64 old, u64 operand, simt::memory_space space) -> u64 {
      const auto x = from_word<float>(static_cast<u32>(old));
      const auto y = from_word<float>(static_cast<u32>(operand));
      return to_word(canonical(
          space == simt::memory_space::global ? flushed(flushed(x) + flushed(y)) : x + y));
    };
  }
  if (its.bits != 32 && its.bits != 64) return nullptr;
  combination found = nullptr;
  with_type<u32, s32, u64, s64>(its, [&]<class T>(T) {
    if (operation == 1) found = on_values<T>([](T x, T y) { return std::min(x, y); });
    if (operation == 2) found = on_values<T>([](T x, T y) { return std::max(x, y); });
  });
  const std::array<combination, 9> all{
      on_values<u64>([](u64 x, u64 y) { return x + y; }),
      found,
      found,
      on_values<u64>([](u64 x, u64 y) { return x >= y ? 0 : x + 1; }),
      on_values<u64>([](u64 x, u64 y) { return x == 0 || x > y ? y : x - 1; }),
      on_values<u64>([](u64 x, u64 y) { return x & y; }),
      on_values<u64>([](u64 x, u64 y) { return x | y; }),
      on_values<u64>([](u64 x, u64 y) { return x ^ y; }),
      on_values<u64>([](u64, u64 y) { return y; })};
  return all[operation];
}

void add_memory_opcodes(opcode_table& table) {
  table["ld"] = table["ldu"] = table["st"] = decode_transfer;
  table["atom"] = table["red"] = decode_atomic;
  for (const char* name : {"prefetch", "prefetchu", "applypriority"})
    table[name] = [](builder& b) { b.ignore_rest(); };
  table["createpolicy"] = [](builder& b) {
    b.ignore_rest();
    b.assign(b.constant(0, b64));
  };
}

}  // namespace cuvette::detail::ptx
