#pragma once

#include <cuvette/geometry.hpp>

#include <map>
#include <string>
#include <vector>

#include "ptx/syntax/scanner.hpp"

namespace cuvette::detail::ptx {

/// An address within a variable's initial value.
struct relocation {
  std::size_t offset;
  std::string_view symbol;
  u64 addend;
  int byte;  ///< the one of its eight that goes there, or -1 for all

  bool operator==(const relocation&) const = default;
};

struct variable {
  std::string_view name;
  state_space space = state_space::global;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::size_t element_size = 0;  ///< 0 if it is declared as bytes
  bool is_extern = false;
  bool is_managed = false;
  std::string initial{};  ///< less its trailing zeros
  std::vector<relocation> relocations{};
};

struct function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<variable> results{}, parameters{};
  std::size_t body = 0;             ///< an offset into the text; 0 if it is only declared
  int max_threads = 0;              ///< from its launch bounds
  std::optional<extent> cluster{};  ///< in blocks, if it fixes that
};

/// A file of PTX. The bodies of its functions are read only when they are to run.
class module {
 public:
  /// Throws `unsupported`, with the line, if the text is no PTX.
  explicit module(std::string source);
  module(const module&) = delete;
  module& operator=(const module&) = delete;
  ~module() = default;

  const std::string text;
  int architecture = 0;  ///< 90 for `sm_90a`
  std::map<u64, std::string> files;
  std::vector<variable> variables;
  std::map<std::string_view, function> functions;

 private:
  void read_function(scanner& in, bool is_kernel);
};

/// Reads a declaration, from after its state space up to its name, sides and initial value.
variable read_variable(scanner& in, state_space space);

/// A symbol without the parts in which two compilations of one file differ.
std::string stable_name(std::string_view symbol);

/// As in the source: "tile" for a static variable of that name in any function.
std::string source_name(std::string_view symbol);

}  // namespace cuvette::detail::ptx
