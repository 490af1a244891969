#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/syntax/types.hpp"

// The ELF file that `ptxas` makes. All of these throw `unsupported` if it is damaged.
namespace cuvette::detail::ptx {

struct machine_code_facts {
  int registers = 0;
  std::size_t stack_bytes = 0;
};

using facts_by_kernel = std::map<std::string, machine_code_facts, std::less<>>;

facts_by_kernel read_facts(std::string_view cubin);

inline constexpr std::size_t machine_instruction_bytes = 16;

struct kernel_code {
  std::string_view bytes;
  std::vector<u32> ptx_lines;  ///< of each instruction; empty without -lineinfo
};

kernel_code find_code(std::string_view cubin, std::string_view symbol);

}  // namespace cuvette::detail::ptx
