#pragma once

#include "device/limits.hpp"
#include "ptx/code/program.hpp"
#include "ptx/runtime/api.hpp"
#include "ptx/syntax/fatbin.hpp"

// The device code and the variables that a program has registered.
namespace cuvette::detail::ptx {

class loaded_file;

enum class code_version : u8 { optimized, unoptimized, watching_indices };

class kernel_record {
 public:
  kernel_record(loaded_file& file, std::string symbol) : file_(file), symbol_(std::move(symbol)) {}

  /// Null if the program has no such version of it.
  program* code(code_version version = code_version::optimized);

  /// Where it reads its arguments.
  allocation& arguments();
  const function* function_at(u64 address, code_version version) const;
  backend::kernel_resources resources();
  std::size_t most_dynamic_shared_bytes();
  const std::string& name();
  const device_code& file_code();
  void unload();

  std::optional<std::size_t> dynamic_shared_limit;  ///< if it has opted in to another
  int largest_cluster = 8;                          ///< in blocks; likewise

  /// What its trials have cost since the findings were last taken.
  u64 trial_steps = 0;
  u64 trials_round = 0;

 private:
  loaded_file& file_;
  std::string symbol_;
  std::string name_;
  std::array<std::unique_ptr<program>, 3> versions_;
  allocation* arguments_ = nullptr;
};

/// By the address of its host stub, or by its `cudaKernel_t`.
kernel_record& find_kernel(const void* handle);

/// By the address of its twin on the host.
allocation& find_variable(const void* symbol);

/// The one that CUVETTE_PTX_ARCHITECTURE names, or else the newest that the program has PTX for.
int program_architecture();

/// Releases all memory. Variables start anew.
void reset_memory();

}  // namespace cuvette::detail::ptx
