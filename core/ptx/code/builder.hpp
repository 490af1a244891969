#pragma once

#include <initializer_list>
#include <map>
#include <span>

#include "ptx/code/context.hpp"

namespace cuvette::detail::ptx {

class program;

/// A register, a constant, or a result on its way to one.
struct value {
  slot where = 0;
  type its{};
};

template <class T>
inline constexpr type type_of{std::is_same_v<T, bool>       ? type_kind::predicate
                              : std::is_floating_point_v<T> ? type_kind::real
                              : std::is_signed_v<T>         ? type_kind::signed_integer
                                                            : type_kind::unsigned_integer,
                              std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)};

/// Thrown for a statement whose form the executor does not know.
struct unknown_form {
  std::string what{};  ///< if the opcode does not say it
};

inline void require(bool known) {
  if (!known) throw unknown_form{};
}

/// Decodes a function, a statement at a time. An opcode's meaning takes the modifiers that it
/// knows, and a statement with any left over is refused.
class builder {
 public:
  builder(program& owner, const function& source, const function_body& body);
  routine build() &&;

  // The statement.

  std::string_view name() const { return name_; }
  std::string_view opcode() const { return statement_->opcode; }
  std::span<const std::string_view> modifiers() const { return modifiers_; }
  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);

  /// The index of the one that it has, or -1.
  int take_one(std::initializer_list<std::string_view> modifiers);

  /// Hints, which change no result.
  void drop(std::initializer_list<std::string_view> modifiers);
  void drop_starting(std::string_view prefix);

  /// For a statement that is a hint as a whole.
  void ignore_rest();
  type take_type();
  type peek_type() const;
  state_space take_space();
  std::size_t operands() const { return statement_->operands.size(); }
  const operand& at(std::size_t index);

  /// The parts of a vector, which must have that many. One part needs no braces.
  std::span<const operand> parts(const operand& whole, std::size_t count) const;
  u64 number(std::size_t index);

  /// Whether it lies in a kernel of CUB's or Thrust's, and in no function of the user's there. That
  /// is taken to be so where the code has no line numbers.
  bool is_librarys_own() const;

  // Its sources.

  value read(const operand& from, type as);
  value read(std::size_t index, type as) { return read(at(index), as); }
  value constant(u64 bits, type as = b32);
  value resized(value from, type to);
  bool is_predicate(const operand& one) const;
  value carry() const { return carry_; }

  /// Whether a target is `_`, or a register that optimized code names nowhere else.
  bool is_dropped(const operand& target) const;

  /// The base of `[base+offset]`, with 32 bits or 64. A variable is converted to the space.
  std::pair<value, s64> address(const operand& brackets, state_space space);

  /// Where `[name+offset]` lies in local memory, if it names a parameter of a call.
  std::optional<u32> local_parameter(const operand& brackets, std::size_t bytes) const;

  /// The address of `[name+offset]`, if it names a parameter of the kernel.
  std::optional<u64> argument(const operand& brackets, std::size_t bytes) const;
  local_span span_of(const operand& parameter) const;

  /// The state space of a variable; none for any other operand.
  std::optional<state_space> space_of(const operand& named) const;

  /// For `add.u64 d, %SP, offset` in unoptimized code: what to add so that the address names the
  /// local array which starts there, and can leave it no more unseen.
  u64 object_tag() const;

  /// What `find_indices` says of the statement, if the program watches indices; else 0.
  int index_bits() const { return index_bits_; }

  // Its work.

  value temporary(type its);
  instruction& emit(handler run, std::span<const value> targets, std::span<const value> sources);
  instruction& emit(handler run, std::initializer_list<value> targets = {},
                    std::initializer_list<value> sources = {}) {
    return emit(run, std::span(targets), std::span(sources));
  }

  /// Gives the latest instruction more registers.
  void extend(std::unique_ptr<extension> more);

  /// A register that an instruction writes by itself, once it has read all of its sources.
  slot target(const operand& written, type as);
  instruction& last() { return made_.code.back(); }
  value compute(handler run, type result, std::initializer_list<value> sources);

  template <class Meaning, class... Values>
    requires std::is_class_v<Meaning>
  value compute(Meaning /*lambda*/, Values... sources) {
    return compute(lanewise<Meaning>::run, type_of<typename lanewise<Meaning>::result>,
                   {sources...});
  }

  /// Applies a lambda to the operands after the first.
  template <class Meaning>
  value evaluate(Meaning /*lambda*/) {
    return evaluate(lanewise<Meaning>::run, type_of<typename lanewise<Meaning>::result>,
                    lanewise<Meaning>::template sources_in<types_of>::list);
  }

  /// The whole meaning of a simple statement.
  template <class Meaning>
  void define(Meaning lambda) {
    assign(evaluate(lambda));
  }

  /// Takes effect at the end of the statement, so that its sources stay as they were.
  void assign(const operand& target, value result);
  void assign(value result) { assign(at(0), result); }
  void assign_carry(value result);

  routine& made() { return made_; }
  program& owner() { return owner_; }

 private:
  template <class... Types>
  struct types_of {
    static constexpr std::array<type, sizeof...(Types)> list{type_of<Types>...};
  };

  void lay_out_local_memory();
  void decode(const statement& next);
  void finish_statement();
  value evaluate(handler run, type result, std::span<const type> sources);
  value read_symbol(const operand& named, type as);

  program& owner_;
  const function_body& body_;
  routine made_;
  std::vector<type> registers_;
  std::vector<u32> mentions_;      // of each of the body's registers
  std::vector<local_span> spans_;  // of the body's variables that lie in local memory
  std::vector<u32> object_of_;     // each of those
  std::map<u64, u32> arrays_;      // the objects within the stack frame, by offset
  std::map<std::pair<u64, bool>, slot> constants_;
  u32 stack_object_ = 0;
  value carry_;

  const statement* statement_ = nullptr;
  std::string_view name_;
  std::vector<std::string_view> modifiers_;
  std::size_t operands_used_ = 0;
  u8 index_bits_ = 0;
  slot first_temporary_ = 0;
  std::vector<std::pair<slot, value>> assignments_;
};

/// Calls `visit(T{})` with the one of the `Types` that stands for `its`. Bits count as unsigned.
template <class... Types, class Visit>
void with_type(type its, const Visit& visit) {
  if (its.kind == type_kind::bits) its.kind = type_kind::unsigned_integer;
  require(((its == type_of<Types> && (visit(Types{}), true)) || ...));
}

template <class Visit>
void with_integer(type its, const Visit& visit) {
  with_type<u16, s16, u32, s32, u64, s64>(its, visit);
}

/// For what the sign does not change. It is worked out in a whole word.
template <class Visit>
void with_word(type its, const Visit& visit) {
  require(its.bits <= 64);
  its.bits == 64 ? visit(u64{}) : visit(u32{});
}

template <class Visit>
void with_real(type its, const Visit& visit) {
  with_type<float, double>(its, visit);
}

}  // namespace cuvette::detail::ptx
