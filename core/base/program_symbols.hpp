#pragma once

#include <cuvette/detail/function_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace cuvette::detail::base {

enum class symbol_kind : std::uint8_t { function, variable, thread_variable, other };

struct program_symbol {
  std::string_view name;  ///< mangled
  symbol_kind kind;
  std::uintptr_t address;  ///< in memory; of a thread's variable, within the thread's storage
  std::size_t size;
};

/// Goes through the running program's symbols, of which a stripped one has none.
void visit_program_symbols(function_ref<void(const program_symbol&)> visit);

std::string demangled(std::string_view name);

}  // namespace cuvette::detail::base
