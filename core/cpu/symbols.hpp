#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simt/events.hpp"

// What the running program's own file says about its code and variables.
namespace cuvette::detail::cpu {

struct variable {
  std::uintptr_t address;
  std::size_t size;
  std::string symbol;
};

struct address_range {
  std::uintptr_t begin = 0;
  std::size_t size = 0;

  bool contains(std::uintptr_t address) const { return address - begin < size; }
};

struct program_layout {
  address_range image;            ///< code, constants and global variables
  address_range variables;        ///< the part of the image that holds writable variables alone
  address_range thread_storage;   ///< of the calling host thread
  std::vector<variable> globals;  ///< by address
  std::vector<variable> shared;   ///< by address, in `thread_storage`
};

const program_layout& layout();

/// The name in the source: "tile" for a static variable of that name in any function.
std::string source_name(const std::string& symbol);

/// "file.cu:12", the innermost place outside Cuvette's headers.
std::string source_line(code_site site);

/// The first number of a kernel's `__launch_bounds__`, or 0 if it has none.
int launch_bound(const void* function);

}  // namespace cuvette::detail::cpu
