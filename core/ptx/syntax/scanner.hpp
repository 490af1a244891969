#pragma once

#include <string>
#include <string_view>

#include "ptx/syntax/types.hpp"

namespace cuvette::detail::ptx {

/// A number as it was written: `0f…` has the bits of a float, and any other real those of a double.
struct literal {
  u64 bits = 0;
  type written = b64;

  /// Its bits as a value of that type.
  u64 as(type wanted) const;
};

/// Splits PTX into tokens, one ahead. An opcode with its modifiers is one token.
class scanner {
 public:
  /// Starts at an offset into the text.
  explicit scanner(std::string_view text, std::size_t start = 0);

  /// Empty at the end.
  std::string_view peek() const { return token_; }
  std::size_t offset() const { return next_ - token_.size(); }
  bool at_name() const;
  bool at_directive() const { return token_.starts_with('.'); }

  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view take_name();

  /// A constant expression.
  literal take_literal();

  /// One from 0 to `most`.
  u64 take_count(u64 most);

  /// Skips past the brace that closes the one just taken.
  void skip_block();

  /// Throws `unsupported`, with the line.
  [[noreturn]] void refuse(const std::string& flaw) const;

 private:
  void advance();
  void skip_blanks();
  literal take_operand(int depth);
  literal take_expression(int least_precedence, int depth);
  literal parse_number(std::string_view text) const;

  std::string_view text_;
  std::string_view token_;
  std::size_t next_;
};

}  // namespace cuvette::detail::ptx
