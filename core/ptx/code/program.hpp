#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "ptx/code/instruction.hpp"
#include "simt/fault.hpp"
#include "simt/regions.hpp"

namespace cuvette::detail::ptx {

class builder;
struct value;

/// What decoding needs of the instructions' meanings, which stand apart from it.
struct instruction_set {
  void (*decode)(builder&);
  value (*special_register)(builder&, std::string_view name);
  handler take_local_address, take_shared_address;
  handler refuse;
};

/// For each statement that works out a part of an index into global memory in 32 bits: the bits
/// that hold its size, 31 or 32. For the others 0.
std::vector<u8> find_indices(const function_body& body);

/// A function as one chain of calls reaches it. Each has sites of its own, so that a finding in a
/// helper can name its caller's line.
struct call_path {
  const routine* code;
  simt::code_site first_site;
  call_path* parent;
  u32 call;  ///< the instruction of the parent's
  std::map<std::pair<u32, const function*>, call_path*> callees{};
};

struct program_options {
  bool unoptimized = false;
  bool watches_indices = false;
  bool has_unoptimized_twin = false;
};

/// One kernel, with the functions that it calls. Each is decoded when it is first reached.
class program {
 public:
  /// Gives the address of a global or constant variable, or of a function.
  using symbol_table = std::function<std::optional<u64>(std::string_view name)>;

  /// `parameters` is the address from which it reads its arguments.
  program(const module& file, const function& kernel, const instruction_set& meanings,
          symbol_table symbols, u64 parameters, program_options options);

  const module& file() const { return file_; }
  const function& kernel() const { return kernel_; }
  call_path& entry();
  call_path& callee(call_path& caller, u32 call, const function& target);

  /// Its shared arrays, by address. The last stands for dynamic shared memory, and has no size.
  const std::vector<simt::region>& shared_arrays() const { return shared_; }
  std::size_t static_shared_bytes() const { return static_shared_bytes_; }

  /// The innermost place outside the headers of libraries, or none. With `any`, the innermost.
  simt::source_place source_line(simt::code_site site, bool any = false) const;
  bool comes_after(simt::code_site site, simt::code_site other) const;

  /// Those that have been reached so far.
  const std::deque<call_path>& paths() const { return paths_; }
  std::string_view opcode_at(simt::code_site site) const;

  // For the builder.

  const instruction_set& instructions() const { return meanings_; }
  bool is_unoptimized() const { return options_.unoptimized; }
  bool has_unoptimized_twin() const { return options_.has_unoptimized_twin; }
  bool watches_indices() const { return options_.watches_indices; }
  std::optional<u64> address_of(std::string_view name) const;
  std::optional<state_space> space_of(std::string_view name) const;
  bool is_library(const source_position& position) const;
  bool is_librarys_kernel() const { return is_librarys_kernel_; }

 private:
  const function_body& body_of(const function& source);
  std::vector<const variable*> reachable_shared_variables();
  void lay_out_shared_memory();
  call_path& add_path(const function& target, call_path* parent, u32 call);

  /// The calls that lead to a site, from the innermost: a path and an instruction of it each.
  std::vector<std::pair<const call_path*, u32>> stack_of(simt::code_site site) const;
  std::vector<source_position> positions_of(simt::code_site site) const;

  const module& file_;
  const function& kernel_;
  const instruction_set& meanings_;
  symbol_table symbols_;
  program_options options_;
  bool is_librarys_kernel_;
  std::unordered_map<const function*, function_body> bodies_;
  std::unordered_map<const function*, routine> routines_;
  std::deque<call_path> paths_;
  simt::code_site sites_ = 0;
  std::unordered_map<std::string_view, u64> addresses_;  // of parameters and shared arrays
  std::unordered_map<std::string_view, const variable*> variables_;
  std::vector<simt::region> shared_;
  std::size_t static_shared_bytes_ = 0;
  mutable std::map<u32, bool> is_library_;
};

/// Where each of a kernel's parameters lies among them all, and last their end.
std::vector<std::size_t> parameter_offsets(const function& kernel);

}  // namespace cuvette::detail::ptx
