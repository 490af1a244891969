// The builder's walk through a function.

#include <algorithm>

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/code/builder.hpp"
#include "ptx/code/program.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx {
namespace {

constexpr std::array<std::string_view, 10> wrapped_opcodes{
    "barrier", "cp",         "fence",    "ldmatrix",  "mbarrier",
    "mma",     "setmaxnreg", "stmatrix", "tensormap", "wgmma"};

/// The offset in `add.u64 d, %SP, offset`, which is how nvcc takes a local variable's address.
std::optional<u64> stack_offset_in(const statement& each) {
  if (each.opcode != "add.u64" || each.operands.size() != 3 || each.operands[1].name != "%SP" ||
      each.operands[2].kind != operand_kind::number) {
    return std::nullopt;
  }
  return each.operands[2].number.bits;
}

void count_mentions(const operand& whole, std::vector<u32>& mentions) {
  if (whole.kind == operand_kind::reg) ++mentions[whole.index];
  for (const operand& part : whole.parts) count_mentions(part, mentions);
}

}  // namespace

builder::builder(program& owner, const function& source, const function_body& body)
    : owner_(owner), body_(body), registers_(body.registers), mentions_(body.registers.size()) {
  made_.source = &source;
  made_.positions = body.positions;
  carry_ = temporary(pred);
  lay_out_local_memory();
  for (const statement& each : body.statements) {
    for (const operand& one : each.operands) count_mentions(one, mentions_);
  }
}

bool builder::is_dropped(const operand& target) const {
  return target.kind == operand_kind::reg ? !owner_.is_unoptimized() && mentions_[target.index] == 1
                                          : target.name == "_";
}

void builder::lay_out_local_memory() {
  const function& source = *made_.source;
  const std::size_t formal = source.results.size() + source.parameters.size();
  // Object 0 is none, so that a null pointer is caught. Object 1 has the arguments of calls.
  made_.objects.resize(2);
  u64 end = 0;
  std::optional<local_span> stack;
  for (std::size_t i = 0; i < body_.variables.size(); ++i) {
    const variable& each = body_.variables[i];
    const bool is_local =
        each.space == state_space::local ||
        (each.space == state_space::parameter && (i >= formal || !source.is_kernel));
    if (is_local) end = ceil_div(end, each.alignment) * each.alignment;
    const local_span span{static_cast<u32>(end), static_cast<u32>(each.size)};
    spans_.push_back(span);
    object_of_.push_back(is_local ? 1 : 0);
    if (!is_local) continue;
    end += each.size;
    if (end > 1 << 20) {
      throw simt::unsupported(
          fmt::format("{} has over 1 MiB of local memory", simt::function_name(source.name)));
    }
    if (i < formal)
      (i < source.results.size() ? made_.own.results : made_.own.arguments).push_back(span);
    if (each.name.starts_with("__local_depot")) stack = span;
    if ((each.space == state_space::local || i < formal) &&
        made_.objects.size() < local_address::most_objects) {
      object_of_.back() = static_cast<u32>(made_.objects.size());
      made_.objects.push_back(span);
      if (each.name.starts_with("__local_depot")) stack_object_ = object_of_.back();
    }
  }
  made_.local_bytes = static_cast<u32>(ceil_div(end, 16) * 16);
  made_.objects[1] = {0, made_.local_bytes};

  // An optimizer may give one place to several variables, and so blur their bounds.
  if (!stack || !owner_.is_unoptimized()) return;
  for (const statement& each : body_.statements) {
    if (const auto offset = stack_offset_in(each); offset && *offset < stack->size)
      arrays_[*offset] = 0;
  }
  if (made_.objects.size() + arrays_.size() > local_address::most_objects) arrays_.clear();
  for (auto each = arrays_.begin(); each != arrays_.end(); ++each) {
    const u64 next = std::next(each) != arrays_.end() ? std::next(each)->first : stack->size;
    each->second = static_cast<u32>(made_.objects.size());
    made_.objects.push_back(
        {static_cast<u32>(stack->offset + each->first), static_cast<u32>(next - each->first)});
  }
}

u64 builder::object_tag() const {
  const auto found = arrays_.find(stack_offset_in(*statement_).value_or(UINT64_MAX));
  return found != arrays_.end() ? u64{found->second - stack_object_} << local_address::object_shift
                                : 0;
}

void builder::finish_statement() {
  require(modifiers_.empty() && operands_used_ == operands());
  const std::size_t producer = made_.code.size() - 1;
  for (const auto& [target, result] : assignments_) {
    // The last instruction can write the register itself, since nothing reads the old value later.
    if (result.where >= first_temporary_ &&
        std::ranges::count(assignments_, result.where,
                           [](auto& each) { return each.second.where; }) == 1) {
      const std::span written(made_.code[producer].operands.data(), made_.code[producer].targets);
      if (const auto found = std::ranges::find(written, result.where); found != written.end()) {
        *found = target;
        continue;
      }
    }
    with_word(result.its, [&]<class T>(T) {
      const auto copy = [](T a) { return a; };
      emit(lanewise<std::remove_const_t<decltype(copy)>>::run, {{target, result.its}}, {result});
    });
  }
}

void builder::decode(const statement& next) {
  statement_ = &next;
  modifiers_.clear();
  for (std::string_view rest = next.opcode; !rest.empty();) {
    const std::size_t dot = std::min(rest.find('.'), rest.size());
    modifiers_.push_back(base::trim(rest.substr(0, dot)));
    rest.remove_prefix(std::min(dot + 1, rest.size()));
  }
  name_ = modifiers_.front();
  modifiers_.erase(modifiers_.begin());
  operands_used_ = 0;
  assignments_.clear();

  const std::size_t start = made_.code.size();
  std::size_t first_guarded = start;
  slot guard = instruction::unguarded;
  try {
    if (next.guard) {
      require(is_predicate(*next.guard));
      guard = static_cast<slot>(next.guard->index);
      // It may be overwritten before the statement's last instruction.
      if (!next.operands.empty() && next.operands[0].name == "|") {
        guard = compute([](u32 a) { return a; }, value{guard, pred}).where;
        ++first_guarded;
      }
    }
    first_temporary_ = static_cast<slot>(registers_.size());
    owner_.instructions().decode(*this);
    finish_statement();
  } catch (const unknown_form& cause) {
    // It is refused when it runs: a kernel may never get there.
    made_.code.resize(first_guarded);
    emit(owner_.instructions().refuse).offset = std::ssize(made_.refusals);
    made_.refusals.push_back(cause.what.empty()
                                 ? fmt::format("the instruction '{}' in this form", next.opcode)
                                 : cause.what);
  }
  const bool in_library = owner_.is_library(made_.positions[next.position]) || is_librarys_own();
  for (std::size_t at = start; at < made_.code.size(); ++at) {
    instruction& each = made_.code[at];
    each.position = next.position;
    each.in_library = in_library;
    each.is_usually_wrapped = std::ranges::count(wrapped_opcodes, name_) > 0;
    if (name_ == "mov") each.role = value_role::moves;
    if (at < first_guarded) continue;
    each.guard = guard;
    each.guard_negated = next.guard && next.guard->negated;
  }
}

bool builder::is_librarys_own() const {
  if (!owner_.is_librarys_kernel()) return false;
  for (u32 at = statement_->position; at != source_position::none;
       at = made_.positions[at].parent) {
    if (!owner_.is_library(made_.positions[at])) return false;
  }
  return true;
}

routine builder::build() && {
  std::vector<u32> starts;
  const std::vector<u8> index_bits =
      owner_.watches_indices() ? find_indices(body_) : std::vector<u8>(body_.statements.size());
  for (const statement& each : body_.statements) {
    index_bits_ = index_bits[starts.size()];
    starts.push_back(static_cast<u32>(made_.code.size()));
    made_.origins.emplace_back(starts.back(), each.opcode);
    decode(each);
  }
  starts.push_back(static_cast<u32>(made_.code.size()));
  emit(nullptr).next = flow::leave;

  for (instruction& each : made_.code) {
    if (each.next == flow::branch) each.offset = starts[each.offset];
  }
  for (std::vector<u32>& table : made_.branch_tables) {
    for (u32& target : table) target = starts[target];
  }
  std::ranges::reverse(made_.constants);
  allocate_registers(made_, registers_);
  return std::move(made_);
}

}  // namespace cuvette::detail::ptx
