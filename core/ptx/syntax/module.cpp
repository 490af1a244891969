#include "ptx/syntax/module.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/program_symbols.hpp"

namespace cuvette::detail::ptx {
namespace {

constexpr u64 largest_variable = u64{1} << 40;

/// nvcc spells each byte of a path that is no plain ASCII as in `\303`.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (const char* at = text.begin(); at != text.end();) {
    if (*at != '\\' || at + 1 == text.end()) {
      plain += *at++;
      continue;
    }
    u8 byte = *++at;
    const char* digits_end = at + std::min<std::ptrdiff_t>(3, text.end() - at);
    at = std::max(at + 1, std::from_chars(at, digits_end, byte, 8).ptr);
    plain += static_cast<char>(byte);
  }
  return plain;
}

/// A number, `name`, `generic(name)+4`, or one byte of such an address, as in `0xFF00(name)`.
void read_initial_value(scanner& in, type element, variable& into) {
  const std::size_t offset = into.initial.size();
  const literal number = in.at_name() ? literal{} : in.take_literal();
  const bool is_masked = in.accept("(");
  u64 bits = number.as(element);
  if (in.at_name()) {
    const bool is_generic = in.accept("generic") && in.accept("(");
    const std::string_view symbol = in.take_name();
    if (is_generic) in.expect(")");
    const u64 addend = in.accept("+") ? in.take_literal().bits : 0;
    if (is_masked ? bits == 0 : element.bits != 64) in.refuse("an address does not fit here");
    into.relocations.push_back(
        {offset, symbol, addend, is_masked ? std::countr_zero(bits) / 8 : -1});
    bits = 0;
  }
  if (is_masked) in.expect(")");
  if (element.bits > 64) in.refuse("this type takes no initial value");
  into.initial.append(reinterpret_cast<const char*>(&bits), element.bytes());
}

void read_initial_values(scanner& in, type element, variable& into) {
  std::size_t depth = 0;
  do {
    while (in.accept("{")) ++depth;
    if (in.peek() != "}") read_initial_value(in, element, into);
    while (depth > 0 && in.accept("}")) --depth;
  } while (depth > 0 && in.accept(","));
  if (depth > 0) in.refuse("'}' is missing");
}

std::vector<variable> read_parameters(scanner& in) {
  std::vector<variable> list;
  if (!in.accept("(") || in.accept(")")) return list;
  do {
    in.expect(".param");
    list.push_back(read_variable(in, state_space::parameter));
  } while (in.accept(","));
  in.expect(")");
  return list;
}

extent read_sides(scanner& in) {
  extent sides;
  for (auto* side : {&sides.x, &sides.y, &sides.z}) {
    *side = static_cast<std::int64_t>(in.take_count(1 << 16));
    if (!in.accept(",")) break;
  }
  return sides;
}

}  // namespace

variable read_variable(scanner& in, state_space space) {
  variable made{.name = {}, .space = space};
  std::optional<type> element;
  std::size_t count = 1;
  bool is_pointer = false;  // what follows then describes its target
  while (in.at_directive()) {
    const std::string_view word = in.take().substr(1);
    if (word == "align") {
      const u64 alignment = in.take_count(1 << 20);
      if (!std::has_single_bit(alignment)) in.refuse("an alignment is no power of two");
      if (!is_pointer) made.alignment = alignment;
    } else if (word == "attribute") {
      in.expect("(");
      in.expect(".managed");
      in.expect(")");
      made.is_managed = true;
    } else if (word == "v2" || word == "v4") {
      count = word[1] - '0';
    } else if (word == "ptr" || (is_pointer && space_named(word))) {
      is_pointer = true;
    } else if (element = type_named(word); !element || element == pred) {
      in.refuse("this kind of variable is not supported");
    }
  }
  if (!element) in.refuse("a type is missing");
  made.name = in.take_name();
  made.size = count * element->bytes();
  made.alignment = std::max(made.alignment, made.size);
  made.element_size = made.size > 1 ? made.size : 0;
  while (in.accept("[")) {
    made.size *=
        in.peek() == "]" ? 0 : in.take_count(largest_variable / std::max<u64>(made.size, 1));
    in.expect("]");
  }
  if (in.accept("=")) read_initial_values(in, *element, made);
  if (made.size == 0) made.size = made.initial.size();
  if (made.initial.size() > made.size) in.refuse("a variable has too many initial values");
  return made;
}

void module::read_function(scanner& in, bool is_kernel) {
  function made{.name = {}, .is_kernel = is_kernel, .results = read_parameters(in)};
  made.name = in.take_name();
  made.parameters = read_parameters(in);
  while (in.at_directive()) {
    const std::string_view word = in.take();
    if (word == ".maxntid" || word == ".reqntid") {
      made.max_threads = static_cast<int>(std::min<s64>(read_sides(in).count(), 1 << 20));
    } else if (word == ".reqnctapercluster") {
      made.cluster = read_sides(in);
    } else if (word == ".minnctapersm" || word == ".maxnreg" || word == ".maxclusterrank") {
      in.take_count(1 << 20);
    } else if (word == ".pragma") {
      while (in.take() != ";") {
      }
    } else if (word != ".noreturn" && word != ".explicitcluster") {
      in.refuse("this directive is not supported");
    }
  }
  if (in.accept(";")) {
    functions.try_emplace(made.name, made);
    return;
  }
  made.body = in.offset();
  in.expect("{");
  in.skip_block();
  functions.insert_or_assign(made.name, made);
}

module::module(std::string source) :text(std::move(source)) {
  scanner in(text);
  in.expect(".version");
  in.take();
  in.expect(".target");
  const std::string_view target = in.take_name();
  if (target.starts_with("sm_")) std::from_chars(target.begin() + 3, target.end(), architecture);
  if (architecture <= 0) in.refuse("the target is no GPU architecture");
  while (in.accept(",")) in.take();
  in.expect(".address_size");
  in.expect("64");
  while (!in.peek().empty()) {
    const bool is_extern = in.accept(".extern");
    while (in.accept(".visible") || in.accept(".weak") || in.accept(".common")) {
    }
    if (const bool is_kernel = in.accept(".entry"); is_kernel || in.accept(".func")) {
      read_function(in, is_kernel);
    } else if (in.accept(".file")) {
      const u64 number = in.take_count(UINT32_MAX);
      const std::string_view quoted = in.take();
      files[number] = unescaped(quoted.substr(1, quoted.size() - 2));
      while (in.accept(",")) in.take();
    } else if (in.accept(".section")) {
      while (in.take() != "{") {
      }
      in.skip_block();
    } else if (in.accept(".pragma")) {
      while (in.take() != ";") {
      }
    } else if (in.accept(".alias")) {
      const std::string_view alias = in.take_name();
      in.expect(",");
      const auto original = functions.find(in.take_name());
      if (original == functions.end()) in.refuse("an alias names no function");
      functions.insert_or_assign(alias, original->second);
      in.expect(";");
    } else if (const auto space = space_named(in.at_directive() ? in.peek().substr(1) : "")) {
      in.take();
      variables.push_back(read_variable(in, *space));
      variables.back().is_extern = is_extern;
      in.expect(";");
    } else {
      in.refuse("a declaration is missing");
    }
  }
}

std::string stable_name(std::string_view symbol) {
  std::string name(symbol);
  // Private namespaces carry a digest of the file's path, behind their length.
  for (const std::string_view mark : {"_GLOBAL__N__", "_INTERNAL_"}) {
    for (std::size_t at = name.find(mark); at != std::string::npos; at = name.find(mark, at + 1)) {
      std::size_t length = 0;
      if (at < 2 || std::from_chars(&name[at - 2], &name[at], length).ptr != &name[at]) continue;
      name.replace(at - 2, length + 2, "..." + std::string(mark.substr(1)));
    }
  }
  return name;
}

std::string source_name(std::string_view symbol) {
  const std::string name = base::demangled(symbol.substr(0, symbol.find("_$_")));
  return name.substr(name.rfind(':') + 1);
}

}  // namespace cuvette::detail::ptx
