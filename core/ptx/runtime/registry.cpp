#include "ptx/runtime/registry.hpp"

#include <cstring>
#include <deque>

#include "base/process.hpp"
#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/runtime/model.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx {
namespace {

/// 0 is none.
int chosen_architecture() {
  return static_cast<int>(
      std::strtol(base::environment("CUVETTE_PTX_ARCHITECTURE").c_str(), nullptr, 10));
}

}  // namespace

/// One source file's device code: what a GPU would run, and perhaps the same without optimization.
/// The two share their variables and the addresses of their functions.
class loaded_file {
 public:
  std::string_view image;  ///< a fatbin, or PTX
  const char* unoptimized_text = nullptr;
  std::vector<std::pair<void**, std::string>> managed;  ///< the host's pointers to such variables

  const device_code& code() {
    if (!code_) {
      const int most = chosen_architecture();
      code_ = image.size() >= 16 && fatbin_size(image) != 0
                  ? read_fatbin(image, most != 0 ? most : INT32_MAX)
                  : device_code{std::string(image)};
    }
    return *code_;
  }

  /// Null if there is no such version.
  const module* parsed(bool unoptimized) {
    if (unoptimized && unoptimized_text == nullptr) return nullptr;
    std::unique_ptr<module>& kept = modules_[unoptimized ? 1 : 0];
    if (kept) return kept.get();
    if (!unoptimized && code().text.empty()) {
      throw simt::unsupported(
          "a kernel has machine code but no PTX; compile it without -rdc, and with -arch=sm_90 or "
          "-gencode arch=compute_90,code=compute_90");
    }
    kept = std::make_unique<module>(unoptimized ? unoptimized_text : code().text);
    for (const auto& [name, each] : kept->functions)
      by_stable_name_[unoptimized ? 1 : 0][stable_name(name)] = &each;
    return kept.get();
  }

  const function* function_named(std::string_view symbol, bool unoptimized) {
    if (parsed(unoptimized) == nullptr) return nullptr;
    const auto& known = by_stable_name_[unoptimized ? 1 : 0];
    const auto found = known.find(stable_name(symbol));
    return found != known.end() && found->second->body != 0 ? found->second : nullptr;
  }

  const function* function_at(u64 address, bool unoptimized) {
    const u64 index = (address - code_window - 16 * most_functions * number) / 16;
    return index < function_names_.size() ? function_named(function_names_[index], unoptimized)
                                          : nullptr;
  }

  std::optional<u64> address_of(std::string_view symbol, bool unoptimized) {
    const module& file = *parsed(unoptimized);
    if (file.functions.contains(symbol)) {
      auto known = std::ranges::find(function_names_, stable_name(symbol));
      if (known == function_names_.end())
        known = function_names_.insert(known, stable_name(symbol));
      return code_window + 16 * (most_functions * number + (known - function_names_.begin()));
    }
    const auto found = std::ranges::find(file.variables, symbol, &variable::name);
    if (found == file.variables.end() || found->is_extern) return std::nullopt;
    if (unoptimized) {
      // Only the compiler's own constants differ between the two.
      for (const variable& twin : parsed(false)->variables) {
        if (twin.size == found->size && twin.initial == found->initial &&
            stable_name(twin.name) == stable_name(symbol))
          return address_of(twin.name, false);
      }
    }
    const auto known = addresses_.find(&*found);
    return known != addresses_.end() ? known->second : place(*found, unoptimized);
  }

  void point_to_managed() {
    for (const auto& [pointer, symbol] : managed)
      *pointer = pointer_to(address_of(symbol, false).value_or(0));
  }

  void unload() { addresses_.clear(); }

  u64 number = 0;

 private:
  static constexpr u64 most_functions = 1 << 20;

  u64 place(const variable& declared, bool unoptimized) {
    allocation& made = device_memory::instance().allocate(
        std::max<std::size_t>(declared.size, 1),
        declared.is_managed ? memory_kind::managed : memory_kind::device,
        source_name(declared.name));
    made.where.kind = simt::region_kind::variable;
    made.where.element_size = declared.element_size;
    made.where.written = nullptr;
    made.is_constant = declared.space == state_space::constant;
    addresses_[&declared] = made.where.address;
    std::memcpy(made.bytes, declared.initial.data(), declared.initial.size());
    for (const auto& [offset, symbol, addend, byte] : declared.relocations) {
      const u64 target =
          (address_of(symbol, unoptimized).value_or(0) + addend) >> 8 * std::max(byte, 0);
      std::memcpy(made.bytes + offset, &target, byte < 0 ? sizeof target : 1);
    }
    return made.where.address;
  }

  std::optional<device_code> code_;
  std::array<std::unique_ptr<module>, 2> modules_;
  std::array<std::map<std::string, const function*>, 2> by_stable_name_;
  std::vector<std::string> function_names_;  // of those whose address was taken
  std::map<const variable*, u64> addresses_;
};

namespace {

struct registry {
  std::deque<loaded_file> files;
  std::deque<kernel_record> kernels;
  std::map<const void*, kernel_record*> kernels_by_handle;
  std::map<const void*, std::pair<loaded_file*, std::string>> variables;
  std::deque<std::string> images;  // of libraries that were loaded from memory

  loaded_file& add_file(std::string_view image) {
    files.emplace_back().image = image;
    files.back().number = files.size();
    return files.back();
  }

  kernel_record& add_kernel(loaded_file& file, const char* symbol) {
    kernel_record& made = kernels.emplace_back(file, symbol);
    return *(kernels_by_handle[&made] = &made);
  }
};

std::string_view image_at(const void* start) {
  const auto* bytes = static_cast<const char*>(start);
  const bool is_fatbin = std::strncmp(bytes, "\x50\xED\x55\xBA", 4) == 0;
  return is_fatbin ? std::string_view(bytes, fatbin_size({bytes, 16})) : bytes;
}

loaded_file& file_of(void** handle) { return *reinterpret_cast<loaded_file*>(handle); }

}  // namespace

program* kernel_record::code(code_version version) {
  std::unique_ptr<program>& kept = versions_[static_cast<std::size_t>(version)];
  if (kept) return kept.get();
  const bool unoptimized = version == code_version::unoptimized;
  const function* entry = file_.function_named(symbol_, unoptimized);
  if (entry == nullptr && unoptimized) return nullptr;
  demand(entry != nullptr && entry->is_kernel, cudaErrorInvalidDeviceFunction);
  kept = std::make_unique<program>(
      *file_.parsed(unoptimized), *entry, known_instructions(),
      [&file = file_, unoptimized](std::string_view symbol) {
        return file.address_of(symbol, unoptimized);
      },
      arguments().where.address,
      program_options{
          unoptimized, version == code_version::watching_indices,
          !unoptimized && checks_launches() && file_.function_named(symbol_, true) != nullptr});
  return kept.get();
}

allocation& kernel_record::arguments() {
  if (arguments_ != nullptr) return *arguments_;
  const function* entry = file_.function_named(symbol_, false);
  demand(entry != nullptr, cudaErrorInvalidDeviceFunction);
  const std::size_t size = parameter_offsets(*entry).back();
  demand(size <= 1 << 15);
  arguments_ =
      &device_memory::instance().allocate(size + 1, memory_kind::device, "the kernel's arguments");
  arguments_->where.kind = simt::region_kind::variable;
  arguments_->is_constant = true;
  return *arguments_;
}

const function* kernel_record::function_at(u64 address, code_version version) const {
  return file_.function_at(address, version == code_version::unoptimized);
}

backend::kernel_resources kernel_record::resources() {
  const program& optimized = *code();
  const auto found = file_.code().kernels.find(symbol_);
  const machine_code_facts facts =
      found != file_.code().kernels.end() ? found->second : machine_code_facts{};
  const int bound = optimized.kernel().max_threads;
  const int by_registers = device_model::registers / 4 /
                           (ceil_div(std::max(facts.registers, 1), 8) * 256) * 4 * warp_size;
  return {.max_threads = std::min({1024, bound != 0 ? bound : 1024, by_registers}),
          .registers = facts.registers,
          .static_shared_bytes = optimized.static_shared_bytes(),
          .local_bytes = facts.stack_bytes};
}

std::size_t kernel_record::most_dynamic_shared_bytes() {
  constexpr std::size_t usual = std::size_t{48} * 1024;
  return dynamic_shared_limit.value_or(usual - std::min(usual, code()->static_shared_bytes()));
}

const std::string& kernel_record::name() {
  if (name_.empty()) name_ = simt::function_name(symbol_);
  return name_;
}

const device_code& kernel_record::file_code() { return file_.code(); }

void kernel_record::unload() {
  versions_ = {};
  arguments_ = nullptr;
}

kernel_record& find_kernel(const void* handle) {
  const auto& known = lasting<registry>().kernels_by_handle;
  const auto found = known.find(handle);
  demand(found != known.end(), cudaErrorInvalidDeviceFunction);
  return *found->second;
}

allocation& find_variable(const void* symbol) {
  device_memory& memory = device_memory::instance();
  const auto& known = lasting<registry>().variables;
  const auto found = known.find(symbol);
  // The host names a managed variable by its address.
  allocation* made =
      memory.find(found != known.end()
                      ? found->second.first->address_of(found->second.second, false).value_or(0)
                      : address_of(symbol));
  demand(made != nullptr && made->where.kind == simt::region_kind::variable,
         cudaErrorInvalidSymbol);
  return *made;
}

int program_architecture() {
  int newest = chosen_architecture();
  if (newest != 0) return newest;
  for (loaded_file& each : lasting<registry>().files)
    newest = std::max(newest, each.code().architecture);
  return newest != 0 ? newest : 90;
}

void reset_memory() {
  device_memory::instance().release_all();
  for (kernel_record& each : lasting<registry>().kernels) each.unload();
  for (loaded_file& each : lasting<registry>().files) {
    each.unload();
    each.point_to_managed();
  }
}

}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// The code that nvcc adds to each file calls these before `main`.

void** __cudaRegisterFatBinary(void* wrapper) {
  const std::scoped_lock locked(runtime_lock());
  // Its second word points to the fatbin.
  return reinterpret_cast<void**>(
      &lasting<registry>().add_file(image_at(static_cast<void**>(wrapper)[1])));
}

void __cudaRegisterFatBinaryEnd(void** handle) {
  api([&] { file_of(handle).point_to_managed(); });
}
char __cudaInitModule(void** handle) {
  __cudaRegisterFatBinaryEnd(handle);
  return 1;
}

void __cudaUnregisterFatBinary(void** handle) {
  const std::scoped_lock locked(runtime_lock());
  file_of(handle).image = {};  // its library may be closed now
}

void __cudaRegisterFunction(void** handle, const char* stub, char*, const char* symbol, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  const std::scoped_lock locked(runtime_lock());
  lasting<registry>().kernels_by_handle[stub] =
      &lasting<registry>().add_kernel(file_of(handle), symbol);
}

void __cudaRegisterVar(void** handle, char* twin, char*, const char* symbol, int, size_t, int,
                       int) {
  const std::scoped_lock locked(runtime_lock());
  lasting<registry>().variables[twin] = {&file_of(handle), symbol};
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char*, const char* symbol, int, size_t,
                              int, int) {
  const std::scoped_lock locked(runtime_lock());
  file_of(handle).managed.emplace_back(pointer, symbol);
}

/// The build links a call of this behind each object that is to be checked. The text is empty if
/// nvcc could not compile the file without optimization.
void cuvette_register_unoptimized(const char* text) {
  const std::scoped_lock locked(runtime_lock());
  checks_launches() = true;
  auto& files = lasting<registry>().files;
  if (*text != '\0' && !files.empty() && files.back().unoptimized_text == nullptr)
    files.back().unoptimized_text = text;
}

#if CUDART_VERSION >= 12080
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption*, void**,
                                unsigned, cudaLibraryOption*, void**, unsigned) {
  return api([&] {
    auto& all = lasting<registry>();
    loaded_file& file = all.add_file(all.images.emplace_back(image_at(code)));
    out(library) = reinterpret_cast<cudaLibrary_t>(&file);
    file.parsed(false);
  });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* symbol) {
  return api([&] {
    loaded_file& file = *reinterpret_cast<loaded_file*>(library);
    demand(file.function_named(symbol, false) != nullptr, cudaErrorSymbolNotFound);
    out(kernel) = reinterpret_cast<cudaKernel_t>(&lasting<registry>().add_kernel(file, symbol));
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t) {
  return api([] {});
}
#endif
}
// NOLINTEND(readability-identifier-naming)
