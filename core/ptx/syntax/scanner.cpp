#include "ptx/syntax/scanner.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/text.hpp"
#include "simt/fault.hpp"

namespace cuvette::detail::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' || c == '%';
}

int precedence_of(std::string_view symbol) {
  if (symbol == "*" || symbol == "/") return 5;
  if (symbol == "+" || symbol == "-") return 4;
  if (symbol == "<<" || symbol == ">>") return 3;
  return symbol == "&" ? 2 : symbol == "|" ? 1 : 0;
}

}  // namespace

std::optional<type> type_named(std::string_view name) {
  using enum type_kind;
  if (name == "pred") return pred;
  const bool pair = name.ends_with("x2");
  if (pair) name.remove_suffix(2);
  constexpr std::array<std::pair<std::string_view, type>, 20> known{
      {{"b8", {bits, 8}},
       {"b16", {bits, 16}},
       {"b32", b32},
       {"b64", b64},
       {"b128", {bits, 128}},
       {"u8", {unsigned_integer, 8}},
       {"u16", {unsigned_integer, 16}},
       {"u32", {unsigned_integer, 32}},
       {"u64", {unsigned_integer, 64}},
       {"s8", {signed_integer, 8}},
       {"s16", {signed_integer, 16}},
       {"s32", {signed_integer, 32}},
       {"s64", {signed_integer, 64}},
       {"f32", f32},
       {"f64", f64},
       {"f16", {half, 16}},
       {"bf16", {bfloat, 16}},
       {"tf32", {tf32, 32}},
       {"e4m3", {e4m3, 8}},
       {"e5m2", {e5m2, 8}}}};
  for (const auto& [spelling, one] : known) {
    if (spelling != name) continue;
    if (!pair) return one;
    if (one.bits <= 16) return type{one.kind, static_cast<u8>(2 * one.bits), true};
  }
  return std::nullopt;
}

std::optional<state_space> space_named(std::string_view name) {
  if (name == "global") return state_space::global;
  if (name == "const") return state_space::constant;
  if (name == "local") return state_space::local;
  // An address tells its block.
  if (name == "shared" || name == "shared::cta" || name == "shared::cluster")
    return state_space::shared;
  if (name == "param" || name == "param::entry" || name == "param::func")
    return state_space::parameter;
  return std::nullopt;
}

u64 literal::as(type wanted) const {
  if (wanted.kind == type_kind::predicate) return bits != 0 ? ~u64{0} : 0;
  if (wanted == written || (wanted.kind != type_kind::real && written != f64)) return bits;
  const double value = written == f64   ? std::bit_cast<double>(bits)
                       : written == f32 ? std::bit_cast<float>(static_cast<u32>(bits))
                                        : static_cast<double>(static_cast<s64>(bits));
  return wanted.bits == 64 ? std::bit_cast<u64>(value)
                           : std::bit_cast<u32>(static_cast<float>(value));
}

scanner::scanner(std::string_view text, std::size_t start) : text_(text), next_(start) {
  advance();
}

void scanner::skip_blanks() {
  while (next_ < text_.size()) {
    const std::string_view rest = text_.substr(next_);
    if (static_cast<unsigned char>(rest[0]) <= ' ') {
      ++next_;
    } else if (rest.starts_with("//")) {
      next_ += std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      next_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else {
      return;
    }
  }
}

void scanner::advance() {
  skip_blanks();
  const std::string_view rest = text_.substr(next_);
  const auto at = [&](std::size_t i) { return i < rest.size() ? rest[i] : '\0'; };
  std::size_t end = 1;
  if (at(0) == '"') {
    end = std::min(rest.find('"', 1), rest.size()) + 1;
  } else if (starts_name(at(0)) || is_digit(at(0)) || at(0) == '.') {
    const bool is_decimal = is_digit(at(0)) && !starts_name(at(1));
    for (;; ++end) {
      if (at(end) == ':' && at(end + 1) == ':') {
        ++end;
      } else if (at(end) == '.' ? at(0) == '.'
                                : at(end) == '%' || !(starts_name(at(end)) || is_digit(at(end)) ||
                                                      (is_decimal && (at(end - 1) | 0x20) == 'e' &&
                                                       (at(end) == '-' || at(end) == '+')))) {
        break;
      }
    }
  } else if (rest.starts_with("<<") || rest.starts_with(">>")) {
    end = 2;
  }
  token_ = rest.substr(0, end);
  next_ += token_.size();
}

bool scanner::at_name() const { return !token_.empty() && starts_name(token_[0]); }

std::string_view scanner::take() {
  const std::string_view taken = token_;
  if (taken.empty()) refuse("it ends too early");
  advance();
  return taken;
}

bool scanner::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void scanner::expect(std::string_view token) {
  if (!accept(token)) refuse(fmt::format("'{}' is missing", token));
}

std::string_view scanner::take_name() {
  if (!at_name()) refuse("a name is missing");
  return take();
}

literal scanner::parse_number(std::string_view text) const {
  const auto whole = [&](std::string_view digits, auto value, auto how) {
    const auto [end, status] = std::from_chars(digits.begin(), digits.end(), value, how);
    if (status != std::errc() || end != digits.end()) refuse("a number is missing");
    return value;
  };
  if (text.ends_with('U')) text.remove_suffix(1);
  const int letter = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (letter == 'f' || letter == 'd')
    return {whole(text.substr(2), u64{}, 16), letter == 'f' ? f32 : f64};
  if (letter == 'x' || letter == 'b') return {whole(text.substr(2), u64{}, letter == 'x' ? 16 : 2)};
  if (text.find_first_of(".eE") != std::string_view::npos)
    return {std::bit_cast<u64>(whole(text, 0.0, std::chars_format::general)), f64};
  return {whole(text, u64{}, text.starts_with('0') ? 8 : 10)};
}

literal scanner::take_operand(int depth) {
  if (depth > 32) refuse("an expression is nested too deeply");
  if (accept("(")) {
    const literal inner = take_expression(1, depth + 1);
    expect(")");
    return inner;
  }
  if (accept("~")) return {~take_operand(depth + 1).bits};
  if (accept("-")) {
    const auto [bits, written] = take_operand(depth + 1);
    return {written == b64 ? -bits : bits ^ u64{1} << (written.bits - 1), written};
  }
  const literal number = token_ == "WARP_SZ" ? literal{32} : parse_number(token_);
  advance();
  return number;
}

literal scanner::take_expression(int least_precedence, int depth) {
  literal left = take_operand(depth);
  while (precedence_of(token_) >= least_precedence) {
    const std::string_view symbol = take();
    const literal right = take_expression(precedence_of(symbol) + 1, depth + 1);
    const u64 a = left.bits;
    const u64 b = right.bits;
    if (left.written != b64 || right.written != b64 ||
        ((symbol == "/" || symbol == ">>") &&
         (static_cast<s64>(a | b) < 0 || (symbol == "/" && b == 0)))) {
      refuse("this expression is not supported");
    }
    left.bits = symbol == "+"    ? a + b
                : symbol == "-"  ? a - b
                : symbol == "*"  ? a * b
                : symbol == "/"  ? a / b
                : symbol == "<<" ? a << b % 64
                : symbol == ">>" ? a >> b % 64
                : symbol == "&"  ? a & b
                                 : a | b;
  }
  return left;
}

literal scanner::take_literal() { return take_expression(1, 0); }

u64 scanner::take_count(u64 most) {
  const literal count = take_operand(0);
  if (count.written != b64 || count.bits > most) refuse(fmt::format("a number is over {}", most));
  return count.bits;
}

void scanner::skip_block() {
  for (std::size_t depth = 1; depth > 0;) {
    const std::string_view token = take();
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
  }
}

void scanner::refuse(const std::string& flaw) const {
  throw simt::unsupported(fmt::format(
      "cannot read line {} of the PTX: {}{}",
      std::ranges::count(text_.substr(0, offset()), '\n') + 1, flaw,
      token_.empty() ? "" : fmt::format(", at '{}'", base::printable(token_.substr(0, 40)))));
}

}  // namespace cuvette::detail::ptx
