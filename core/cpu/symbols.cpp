#include "cpu/symbols.hpp"

#include <cuvette/error.hpp>

#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/program_symbols.hpp"
#include "base/text.hpp"
#include "simt/source_lines.hpp"

// The linker brackets the list of places where `__launch_bounds__` put its no-ops.
extern "C" const unsigned char* const first_padding[] asm("__start___patchable_function_entries")
    __attribute__((weak));
extern "C" const unsigned char* const last_padding[] asm("__stop___patchable_function_entries")
    __attribute__((weak));

// And .data and .bss.
extern "C" const char first_variable[] asm("__data_start");
extern "C" const char last_variable[] asm("_end");

namespace cuvette::detail::cpu {
namespace {

dl_phdr_info main_program() {
  dl_phdr_info first{};
  dl_iterate_phdr(
      [](dl_phdr_info* each, std::size_t, void* found) {
        *static_cast<dl_phdr_info*>(found) = *each;
        return 1;
      },
      &first);
  return first;
}

/// The name in the source: "tile" for a static variable of that name in any function.
std::string source_name(std::string_view symbol) {
  const std::string name = base::demangled(symbol);
  return name.substr(name.rfind(':') + 1);
}

void read_variables(program_layout& program) {
  std::vector<simt::region> variables;
  base::visit_program_symbols([&](const base::program_symbol& symbol) {
    if (symbol.size == 0) return;
    const bool ours = symbol.name.find("7cuvette6detail3cpu") < 8;
    if (symbol.kind == base::symbol_kind::thread_variable && !ours) {
      program.shared_arrays.push_back({program.thread_storage.address + symbol.address, symbol.size,
                                       simt::region_kind::static_shared, source_name(symbol.name)});
    } else if (symbol.kind == base::symbol_kind::variable &&
               program.writable.holds(symbol.address, 1)) {
      variables.push_back(
          {symbol.address, symbol.size, simt::region_kind::variable, source_name(symbol.name)});
    }
  });
  if (variables.empty()) throw error("the checker needs symbols: do not strip this program");
  program.variables = simt::region_map(std::move(variables));
}

program_layout read_layout() {
  program_layout program;
  const dl_phdr_info loaded = main_program();
  std::uintptr_t low = UINTPTR_MAX;
  std::uintptr_t high = 0;
  for (int i = 0; i < loaded.dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = loaded.dlpi_phdr[i];
    if (segment.p_type == PT_TLS) {
      program.thread_storage = {reinterpret_cast<std::uintptr_t>(loaded.dlpi_tls_data),
                                segment.p_memsz};
    } else if (segment.p_type == PT_LOAD) {
      low = std::min(low, segment.p_vaddr);
      high = std::max(high, segment.p_vaddr + segment.p_memsz);
    }
  }
  program.image = {loaded.dlpi_addr + low, high - low, simt::region_kind::variable, "a constant"};
  const auto first = reinterpret_cast<std::uintptr_t>(first_variable);
  program.writable = {first, reinterpret_cast<std::uintptr_t>(last_variable) - first};
  read_variables(program);
  return program;
}

}  // namespace

const program_layout& layout() {
  thread_local const program_layout program = read_layout();
  return program;
}

simt::source_place source_line(simt::code_site site) {
  void* const call = const_cast<char*>(image_start) + site;
  simt::source_place place = simt::host_source_line({&call, 1});
  if (place.line != 0) return place;
  return {fmt::format(
      "0x{:x}{}", reinterpret_cast<std::uintptr_t>(call) - 1 - main_program().dlpi_addr,
      base::find_program("addr2line") ? "" : " (install binutils for the source line)")};
}

int launch_bound(const void* function) {
#if defined(__aarch64__)
  constexpr std::string_view no_op = "\x1F\x20\x03\xD5";
#else
  constexpr std::string_view no_op = "\x90";
#endif
  const auto* entry = static_cast<const unsigned char*>(function);
  for (const auto* each = first_padding; each != last_padding; ++each) {
    const unsigned char* at = *each;
    if (at == nullptr || at >= entry) continue;
    while (at < entry && std::memcmp(at, no_op.data(), no_op.size()) == 0) at += no_op.size();
    if (at == entry) return static_cast<int>((entry - *each) / no_op.size());
  }
  return 0;
}

}  // namespace cuvette::detail::cpu
