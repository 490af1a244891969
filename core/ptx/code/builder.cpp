#include "ptx/code/builder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/code/program.hpp"

namespace cuvette::detail::ptx {

// The statement.

bool builder::has(std::string_view modifier) const {
  return std::ranges::count(modifiers_, modifier) > 0;
}

void builder::ignore_rest() {
  modifiers_.clear();
  operands_used_ = operands();
}

bool builder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

int builder::take_one(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view& each : modifiers) {
    if (take(each)) return static_cast<int>(&each - modifiers.begin());
  }
  return -1;
}

void builder::drop(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view each : modifiers) take(each);
}

void builder::drop_starting(std::string_view prefix) {
  std::erase_if(modifiers_, [&](std::string_view each) { return each.starts_with(prefix); });
}

type builder::peek_type() const {
  for (const std::string_view each : modifiers_) {
    if (const auto found = type_named(each)) return *found;
  }
  throw unknown_form{};
}

type builder::take_type() {
  const type first = peek_type();
  modifiers_.erase(std::ranges::find(modifiers_, first, type_named));
  return first;
}

state_space builder::take_space() {
  for (const std::string_view each : modifiers_) {
    const auto found = space_named(each);
    if (found && take(each)) return *found;
  }
  return state_space::generic;
}

const operand& builder::at(std::size_t index) {
  require(index < operands());
  operands_used_ = std::max(operands_used_, index + 1);
  return statement_->operands[index];
}

std::span<const operand> builder::parts(const operand& whole, std::size_t count) const {
  const auto all =
      whole.kind == operand_kind::vector ? std::span(whole.parts) : std::span(&whole, 1);
  require(all.size() == count);
  return all;
}

u64 builder::number(std::size_t index) {
  require(at(index).kind == operand_kind::number);
  return at(index).number.bits;
}

// Its sources.

value builder::constant(u64 bits, type as) {
  const bool wide = as.bits > 32;
  if (!wide) bits = static_cast<u32>(bits);
  const auto [entry, is_new] = constants_.try_emplace({bits, wide});
  if (is_new) {
    // They are turned round at the end, to lie below their origin.
    row filled{};
    for (int i = 0; i < warp_size; ++i)
      filled.words[i] = static_cast<u32>(wide ? bits >> i % 2 * 32 : bits);
    made_.constants.insert(made_.constants.end(), wide ? 2 : 1, filled);
    entry->second = -static_cast<slot>(made_.constants.size() * sizeof(row));
  }
  return {entry->second, as};
}

value builder::resized(value from, type to) {
  require(from.its.bits <= 64 && to.bits <= 64);
  if ((from.its.bits > 32) == (to.bits > 32)) return {from.where, to};
  if (to.bits <= 32) return {compute([](u64 a) { return static_cast<u32>(a); }, from).where, to};
  return {from.its.is_signed() ? compute([](s32 a) { return s64{a}; }, from).where
                               : compute([](u32 a) { return u64{a}; }, from).where,
          to};
}

value builder::read(const operand& from, type as) {
  if (from.kind == operand_kind::number)
    return constant(from.number.as(as) ^ (from.negated ? ~u64{0} : 0), as);
  if (from.kind == operand_kind::vector && from.parts.size() == 1) return read(from.parts[0], as);
  if (from.kind != operand_kind::reg) return read_symbol(from, as);
  const value held = resized({static_cast<slot>(from.index), registers_[from.index]}, as);
  require((registers_[from.index] == pred) == (as == pred) && from.number.bits == 0);
  return from.negated ? compute([](bool a) { return !a; }, held) : held;
}

std::optional<state_space> builder::space_of(const operand& named) const {
  if (named.kind == operand_kind::symbol) return owner_.space_of(named.name);
  if (named.kind != operand_kind::variable) return std::nullopt;
  return object_of_[named.index] != 0 ? state_space::local : body_.variables[named.index].space;
}

value builder::read_symbol(const operand& named, type as) {
  require(named.kind == operand_kind::symbol || named.kind == operand_kind::variable);
  const u64 offset = named.number.bits;
  if (named.kind == operand_kind::variable && object_of_[named.index] != 0) {
    const value address = temporary(b64);
    emit(owner_.instructions().take_local_address, {address}).offset = static_cast<s64>(
        local_address{0, object_of_[named.index], spans_[named.index].offset}.bits() + offset);
    return resized(address, as);
  }
  if (const auto address = owner_.address_of(named.name)) {
    if (space_of(named) != state_space::shared) return constant(*address + offset, as);
    const value own = compute(owner_.instructions().take_shared_address, b32, {});
    last().offset = static_cast<s64>(*address + offset);
    return resized(own, as);
  }
  if (!named.name.starts_with('%'))
    throw unknown_form{fmt::format("'{}', which another file defines", source_name(named.name))};
  return resized(owner_.instructions().special_register(*this, named.name), as);
}

std::pair<value, s64> builder::address(const operand& brackets, state_space space) {
  require(brackets.kind == operand_kind::address && brackets.parts.size() == 1);
  operand base = brackets.parts[0];
  if (base.kind == operand_kind::number) return {read(base, b64), 0};
  auto offset = static_cast<s64>(std::exchange(base.number, {}).bits);
  if (const auto own = space_of(base); own && space == state_space::generic)
    offset += window_of(*own);
  const bool narrow = base.kind == operand_kind::reg ? registers_[base.index].bits <= 32
                                                     : space == state_space::shared;
  return {read(base, narrow ? b32 : b64), offset};
}

bool builder::is_predicate(const operand& one) const {
  return one.kind == operand_kind::reg && registers_[one.index] == pred;
}

std::optional<u64> builder::argument(const operand& brackets, std::size_t bytes) const {
  const operand& base = brackets.parts[0];
  if (base.kind != operand_kind::variable || space_of(base) != state_space::parameter)
    return std::nullopt;
  const std::size_t size = body_.variables[base.index].size;
  require(base.number.bits <= size && bytes <= size - base.number.bits);
  return owner_.address_of(base.name).value() + base.number.bits;
}

local_span builder::span_of(const operand& parameter) const {
  require(parameter.kind == operand_kind::variable && object_of_[parameter.index] != 0);
  return spans_[parameter.index];
}

std::optional<u32> builder::local_parameter(const operand& brackets, std::size_t bytes) const {
  require(brackets.kind == operand_kind::address && brackets.parts.size() == 1);
  const operand& base = brackets.parts[0];
  if (base.kind != operand_kind::variable || object_of_[base.index] == 0) return std::nullopt;
  const local_span whole = spans_[base.index];
  require(base.number.bits <= whole.size && bytes <= whole.size - base.number.bits);
  return static_cast<u32>(whole.offset + base.number.bits);
}

// Its work.

value builder::temporary(type its) {
  registers_.push_back(its);
  return {static_cast<slot>(registers_.size() - 1), its};
}

instruction& builder::emit(handler run, std::span<const value> targets,
                           std::span<const value> sources) {
  instruction made;
  made.run = run;
  made.targets = static_cast<u8>(targets.size());
  require(targets.size() + sources.size() <= made.operands.size());
  for (const auto list : {targets, sources}) {
    for (const value& each : list) made.operands[made.count++] = each.where;
  }
  return made_.code.emplace_back(made);
}

void builder::extend(std::unique_ptr<extension> more) {
  last().more = made_.extensions.emplace_back(std::move(more)).get();
}

slot builder::target(const operand& written, type as) {
  if (written.name == "_") return temporary(as).where;
  require(written.kind == operand_kind::reg && !is_predicate(written) &&
          (registers_[written.index].bits > 32) == (as.bits > 32));
  return static_cast<slot>(written.index);
}

value builder::compute(handler run, type result, std::initializer_list<value> sources) {
  const value made = temporary(result);
  emit(run, {made}, sources);
  return made;
}

value builder::evaluate(handler run, type result, std::span<const type> sources) {
  std::vector<value> values;
  for (const type each : sources) values.push_back(read(values.size() + 1, each));
  const value made = temporary(result);
  emit(run, {&made, 1}, values);
  return made;
}

void builder::assign(const operand& target, value result) {
  if (target.name == "_") return;
  if (target.kind == operand_kind::vector && target.parts.size() == 1) {
    assign(target.parts[0], result);
    return;
  }
  require(target.kind == operand_kind::reg &&
          (registers_[target.index] == pred) == (result.its == pred));
  assignments_.emplace_back(target.index, resized(result, registers_[target.index]));
}

void builder::assign_carry(value result) { assignments_.emplace_back(carry().where, result); }

}  // namespace cuvette::detail::ptx
