#pragma once

#include <cuvette/architecture.hpp>
#include <cuvette/detail/backend.hpp>
#include <cuvette/detail/bound_kernel.hpp>
#include <cuvette/stream.hpp>
#include <cuvette/variants.hpp>
#include <cuvette/workspace.hpp>

// An experiment with its types erased: the border between the templates and the engine.
// `self` is the experiment, `args` its arguments, and `params` its params or a `std::size_t`.
// A signature is a `__PRETTY_FUNCTION__`, from which the engine takes a name.
namespace cuvette::detail {

struct experiment_entry {
  const char* name = nullptr;
  const char* signature = nullptr;
  const char* description = "";
  const char* compiler = "";
  bool gpu_only = false;
  bool has_sizes = false;
  default_sizes sizes{};
  const void* default_params = nullptr;
  void* (*create_params)() = nullptr;
  void (*destroy_params)(void* params) = nullptr;
  void* (*create)() = nullptr;
  void (*destroy)(void* self) = nullptr;
  bool (*feasible)(const void* params) = nullptr;
};

enum class axis_form : std::uint8_t { number, size, text };  // the last is a std::string

struct axis_entry {
  const char* signature = nullptr;  ///< null for the `n` of an experiment without params
  axis_form form = axis_form::number;
  scalar_type type{};  ///< of a number
  std::size_t offset = 0;
  span<const char* const> enumerators{};  ///< the signatures of an enum's values 0, 1, …
};

struct tolerance_choice {
  tolerance value;
  bool absolute_from_data;  ///< only a relative tolerance was given
};

/// The hooks that depend on the element type. Those that an experiment lacks are null.
struct hooks_entry {
  const char* type_signature = nullptr;
  std::size_t args_size = 0;
  void (*arguments)(void* self, workspace& memory, const void* params, void* args) = nullptr;
  void (*setup)(void* self, const void* args) = nullptr;
  bool setup_sees_data = false;
  void (*teardown)(void* self, const void* args) = nullptr;
  void (*reference)(void* self, const void* args) = nullptr;
  bool (*check)(void* self, const void* args) = nullptr;
  std::int64_t (*repetitions)(void* self, const void* args) = nullptr;
  tolerance_choice (*tolerance)(void* self, const void* args) = nullptr;
  double (*flops)(void* self, const void* args) = nullptr;
  double (*bytes_moved)(void* self, const void* args) = nullptr;
};

struct variant_entry {
  const char* name = nullptr;
  const char* signature = nullptr;
  bool gpu_only = false;
  bool on_host = false;
  bool timing_only = false;
  bool fixes_blocksize = false;
  bool needs_own_kernel = false;  ///< it has no `kernel`, and nothing else that sets it apart
  std::int64_t items_per_thread = 1;
  erased_kernel kernel{};  ///< unless it has `call` or `run`
  bound_kernel (*call)(void* self, const void* args, extent block) = nullptr;
  void (*run)(void* self, const void* args, stream_view on) = nullptr;
  void (*prepare)(void* self, const void* args) = nullptr;
  extent (*blocksize)(void* self, const void* args) = nullptr;
  extent (*gridsize)(void* self, const void* args, extent block) = nullptr;
  std::size_t (*shared_bytes)(void* self, const void* args, extent block) = nullptr;
  bool (*feasible)(const void* params, extent block) = nullptr;
  architecture needs{};
  architecture (*compiled_for)() = nullptr;  ///< if it has needs
};

struct constant_entry {
  const char* name;
  std::int64_t value;
};

/// Receives one experiment: its entry, its axes, then for each element type the hooks and variants.
struct description;
void set_file(description& to, const char* path);
void add_experiment(description& to, const experiment_entry& entry);
void add_axis(description& to, const axis_entry& entry);
void add_hooks(description& to, const hooks_entry& entry);
void add_variant(description& to, const variant_entry& entry, span<const constant_entry> constants);

/// Returns false if the variant with that signature has not been added.
bool set_reference_variant(description& to, const char* signature);

using describe_function = void (*)(description&);

/// Runs an existing experiment in this process, and throws if a case fails.
void run_in_process(describe_function describe, void* self);

/// 256, or what `-a blocksize` asks for in the case at hand.
int requested_blocksize();

}  // namespace cuvette::detail
