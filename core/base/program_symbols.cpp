#include "base/program_symbols.hpp"

#include <cuvette/error.hpp>

#include <cxxabi.h>
#include <link.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <vector>

#include "base/files.hpp"

namespace cuvette::detail::base {
namespace {

constexpr const char* own_file = "/proc/self/exe";

template <class T>
std::vector<T> read_array(std::ifstream& file, std::size_t offset, std::size_t count) {
  std::vector<T> values(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(count * sizeof(T)));
  if (!file) throw error(system_failure("read", own_file));
  return values;
}

symbol_kind kind_of(const Elf64_Sym& symbol) {
  switch (ELF64_ST_TYPE(symbol.st_info)) {
    case STT_FUNC:
      return symbol_kind::function;
    case STT_OBJECT:
      return symbol_kind::variable;
    case STT_TLS:
      return symbol_kind::thread_variable;
    default:
      return symbol_kind::other;
  }
}

}  // namespace

void visit_program_symbols(function_ref<void(const program_symbol&)> visit) {
  std::ifstream file(own_file, std::ios::binary);
  const Elf64_Ehdr header = read_array<Elf64_Ehdr>(file, 0, 1).front();
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  const std::uintptr_t loaded_at = _r_debug.r_map->l_addr;
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const Elf64_Shdr& strings = sections.at(table.sh_link);
    const auto names = read_array<char>(file, strings.sh_offset, strings.sh_size);
    const std::size_t count = table.sh_size / sizeof(Elf64_Sym);
    for (const Elf64_Sym& each : read_array<Elf64_Sym>(file, table.sh_offset, count)) {
      const symbol_kind kind = kind_of(each);
      const std::uintptr_t base = kind == symbol_kind::thread_variable ? 0 : loaded_at;
      visit({&names.at(each.st_name), kind, base + each.st_value, each.st_size});
    }
  }
}

std::string demangled(std::string_view name) {
  std::string symbol(name);
  // A plain name such as "f" would demangle as a type.
  if (!name.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> full(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return full ? full.get() : symbol;
}

}  // namespace cuvette::detail::base
