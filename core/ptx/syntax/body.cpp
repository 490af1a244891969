#include "ptx/syntax/body.hpp"

#include <array>
#include <charconv>
#include <unordered_map>

namespace cuvette::detail::ptx {
namespace {

class body_reader {
 public:
  body_reader(const module& file, const function& owner) : in_(file.text, owner.body) {
    for (const variable& each : owner.results) declare(each);
    for (const variable& each : owner.parameters) declare(each);
  }

  function_body read() && {
    do {
      read_one();
    } while (scope_ != 0);
    for (std::size_t i = 0; i < body_.statements.size(); ++i) {
      for (operand& each : body_.statements[i].operands) resolve_label(each, scope_of_[i]);
    }
    return std::move(body_);
  }

 private:
  struct scope {
    std::size_t parent = 0;
    int depth = 0;
    std::unordered_map<std::string_view, operand> names{}, labels{};
    std::unordered_map<std::string_view, std::pair<type, u64>> ranges{};  // as in %r<100>
  };

  void declare(const variable& made) {
    scopes_[scope_].names[made.name] = {operand_kind::variable, made.name,
                                        static_cast<u32>(body_.variables.size())};
    body_.variables.push_back(made);
  }

  operand new_register(std::string_view name, type its) {
    if (its.bits == 128)
      return {.kind = operand_kind::vector,
              .parts = {new_register(name, b64), new_register(name, b64)}};
    body_.registers.push_back(its);
    return {operand_kind::reg, name, static_cast<u32>(body_.registers.size() - 1)};
  }

  operand look_up(std::string_view name) {
    // An element of a vector register, as in `pair.x` or `colour.r`.
    if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
      const operand whole = look_up(name.substr(0, dot));
      const std::size_t letter = std::string_view("xyzwrgba").find(name.substr(dot + 1));
      if (name.size() == dot + 2 && letter < 8 && letter % 4 < whole.parts.size())
        return whole.parts[letter % 4];
    }
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    u64 number = UINT64_MAX;
    std::from_chars(name.begin() + digits, name.end(), number);
    for (std::size_t at = scope_;; at = scopes_[at].parent) {
      scope& each = scopes_[at];
      if (const auto found = each.names.find(name); found != each.names.end()) return found->second;
      const auto range = each.ranges.find(name.substr(0, digits));
      if (range != each.ranges.end() && number < range->second.second)
        return each.names[name] = new_register(name, range->second.first);
      if (at == 0) return {.name = name};
    }
  }

  /// Later than the other names, since a label may follow its use.
  void resolve_label(operand& use, std::size_t at) {
    for (; use.kind == operand_kind::symbol && at != 0; at = scopes_[at].parent) {
      const auto found = scopes_[at].labels.find(use.name);
      if (found == scopes_[at].labels.end()) continue;
      use = found->second;
      for (operand& target : use.parts) {
        if (const auto label = scopes_[at].labels.find(target.name);
            label != scopes_[at].labels.end() && label->second.kind == operand_kind::label) {
          target = label->second;
        }
      }
    }
  }

  operand read_list(operand_kind kind, std::string_view closer, int depth) {
    operand list{kind};
    if (in_.accept(closer)) return list;
    do {
      list.parts.push_back(read_operand(depth + 1));
    } while (in_.accept(","));
    in_.expect(closer);
    return list;
  }

  operand read_operand(int depth, bool takes_list = false) {
    if (depth > 3) in_.refuse("an operand is nested too deeply");
    if (in_.accept("[")) return read_list(operand_kind::address, "]", depth);
    operand one;
    const bool negated = in_.accept("!");
    if (in_.accept("{")) {
      one = read_list(operand_kind::vector, "}", depth);
    } else if (takes_list && in_.accept("(")) {
      return read_list(operand_kind::vector, ")", depth);
    } else if (!in_.at_name() || in_.peek() == "WARP_SZ") {
      one = {.kind = operand_kind::number, .number = in_.take_literal()};
    } else {
      one = look_up(in_.take());
      if (in_.accept("+") || in_.peek() == "-") one.number = in_.take_literal();
    }
    one.negated = negated;
    if (!in_.accept("|")) return one;
    return {.kind = operand_kind::vector, .name = "|", .parts = {one, read_operand(depth + 1)}};
  }

  void read_registers() {
    const int count = in_.accept(".v2") ? 2 : in_.accept(".v4") ? 4 : 0;
    const std::optional<type> its = type_named(in_.take().substr(1));
    if (!its) in_.refuse("this kind of register is not supported");
    do {
      const std::string_view name = in_.take_name();
      if (count != 0) {
        operand& whole = scopes_[scope_].names[name] = {operand_kind::vector};
        for (int i = 0; i < count; ++i) whole.parts.push_back(new_register(name, *its));
      } else if (in_.accept("<")) {
        scopes_[scope_].ranges[name] = {*its, in_.take_count(UINT32_MAX)};
        in_.expect(">");
      } else {
        scopes_[scope_].names[name] = new_register(name, *its);
      }
    } while (in_.accept(","));
    in_.expect(";");
  }

  void read_position() {
    const auto triple = [&] {
      std::array<u32, 3> numbers{};
      for (u32& each : numbers) each = static_cast<u32>(in_.take_count(UINT32_MAX));
      return numbers;
    };
    const auto here = triple();
    source_position made{here[0], here[1], here[2]};
    while (in_.accept(",")) {
      if (in_.take() == "inlined_at") {
        const auto call = triple();
        const auto [known, is_new] = latest_at_.try_emplace(call, body_.positions.size());
        if (is_new) body_.positions.push_back({call[0], call[1], call[2]});
        made.parent = known->second;
      } else {
        read_operand(0);
      }
    }
    if (made.line == 0) {
      made = body_.positions[made.parent != source_position::none ? made.parent : position_];
      made.is_vague = true;
    }
    latest_at_[here] = position_ = static_cast<u32>(body_.positions.size());
    body_.positions.push_back(made);
  }

  void skip_statement() {
    while (in_.take() != ";") {
    }
  }

  void read_label(std::string_view name) {
    operand label{operand_kind::label, name, static_cast<u32>(body_.statements.size())};
    if (in_.accept(".branchtargets")) {
      label = read_list(operand_kind::targets, ";", 0);
    } else if (in_.accept(".callprototype") || in_.accept(".calltargets")) {
      skip_statement();
    }
    scopes_[scope_].labels[name] = label;
  }

  void read_instruction() {
    statement made{.opcode = {}, .operands = {}, .guard = {}, .position = position_};
    if (in_.accept("@")) {
      const bool negated = in_.accept("!");
      made.guard = look_up(in_.take_name());
      made.guard->negated = negated;
    }
    made.opcode = in_.take_name();
    if (in_.accept(":")) {
      read_label(made.opcode);
      return;
    }
    // Modifiers may stand apart from their opcode.
    while (in_.at_directive()) made.opcode = {made.opcode.begin(), in_.take().end()};
    if (!in_.accept(";")) {
      do {
        made.operands.push_back(read_operand(0, made.opcode.starts_with("call")));
      } while (in_.accept(","));
      in_.expect(";");
    }
    body_.statements.push_back(std::move(made));
    scope_of_.push_back(scope_);
  }

  void read_one() {
    if (in_.accept("{")) {
      if (scopes_[scope_].depth > 1000) in_.refuse("scopes are nested too deeply");
      scopes_.push_back({scope_, scopes_[scope_].depth + 1});
      scope_ = scopes_.size() - 1;
    } else if (in_.accept("}")) {
      scope_ = scopes_[scope_].parent;
    } else if (in_.accept(".reg")) {
      read_registers();
    } else if (in_.accept(".loc")) {
      read_position();
    } else if (in_.accept(".pragma")) {
      skip_statement();
    } else if (const auto space = space_named(in_.at_directive() ? in_.peek().substr(1) : "")) {
      in_.take();
      declare(read_variable(in_, *space));
      in_.expect(";");
    } else if (!in_.accept(";")) {
      read_instruction();
    }
  }

  scanner in_;
  function_body body_;
  std::vector<scope> scopes_{1};
  std::size_t scope_ = 0;
  std::vector<std::size_t> scope_of_;  // each statement
  u32 position_ = source_position::none;
  std::map<std::array<u32, 3>, u32> latest_at_;  // what an `inlined_at` refers to
};

}  // namespace

function_body read_body(const module& file, const function& owner) {
  return body_reader(file, owner).read();
}

}  // namespace cuvette::detail::ptx
