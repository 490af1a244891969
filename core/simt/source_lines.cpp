#include "simt/source_lines.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "base/process.hpp"
#include "base/program_symbols.hpp"
#include "base/text.hpp"

namespace cuvette::detail::simt {
namespace {

/// With its scopes, but no result type, template arguments or parameters.
std::string scoped_name(std::string_view symbol) {
  std::string text = base::replace_all(base::demangled(symbol), "(anonymous namespace)::", "");
  text = text.substr(0, text.find_first_of("<("));
  return text.substr(text.rfind(' ') + 1);
}

}  // namespace

bool is_library_header(const std::string& path) {
  // Cuvette's headers go by the names that include them, since they may be installed anywhere.
  const auto is_it = [&](const std::string& name) { return path.ends_with('/' + name); };
  // It is never destroyed, since a program may launch from its own destructors.
  static const auto& own = *new auto(base::split(CUVETTE_HEADERS, ':'));
  const auto lies_in = [&](const char* folder) { return path.find(folder) != std::string::npos; };
  // The C library has inline functions too: with _FORTIFY_SOURCE, `printf` and `memcpy` are such.
  if (std::ranges::any_of(own, is_it) ||
      std::ranges::any_of(std::array{"/include/c++/", "/usr/include/", "/lib/gcc/"}, lies_in))
    return true;
  // A project may bring its own CCCL, so NVIDIA's folders go by their name and a file in them.
  static constexpr std::array<std::pair<const char*, const char*>, 5> marks{
      {{"include", "crt/host_config.h"},
       {"include", "cccl"},
       {"cub", "cub.cuh"},
       {"thrust", "device_ptr.h"},
       {"cuda", "std/cstdint"}}};
  std::filesystem::path folder;
  for (const auto& name : std::filesystem::path(path).lexically_normal()) {
    folder /= name;
    std::error_code missing;
    for (const auto& [its_name, file] : marks) {
      if (name == its_name && std::filesystem::exists(folder / file, missing)) return true;
    }
  }
  return false;
}

bool is_library_function(std::string_view symbol) {
  const std::string name = "::" + scoped_name(symbol);
  return name.find("::cub::") != std::string::npos || name.find("::thrust::") != std::string::npos;
}

std::string function_name(std::string_view symbol) {
  const std::string name = scoped_name(symbol);
  return name.substr(name.rfind(':') + 1);
}

source_place host_source_line(std::span<void* const> returns, std::string_view stub) {
  if (!base::find_program("addr2line")) return {};
  for (void* address : returns) {
    Dl_info unused;
    link_map* owner = nullptr;
    if (dladdr1(address, &unused, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) == 0) continue;
    const std::string file =
        *owner->l_name != '\0' ? owner->l_name : fmt::format("/proc/{}/exe", getpid());
    if (file.find("libcuvette") != std::string::npos || file.find("/libc.so") != std::string::npos)
      continue;
    const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(address) - 1 - owner->l_addr;
    const base::captured lines =
        base::capture({.words = {"addr2line", "--inlines", "--functions", "--exe", file,
                                 fmt::format("0x{:x}", call)},
                       .environment = {"LD_PRELOAD="}});
    const std::vector<std::string> parts = base::split(base::trim(lines.output), '\n');
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
      if (!stub.empty() && function_name(parts[i]) == stub) continue;
      const std::string& line = parts[i + 1];
      // "PATH:LINE", perhaps with a remark after it. A question mark stands for what is unknown.
      const std::size_t colon = line.rfind(':');
      const std::string source = line.substr(0, colon);
      std::int64_t number = 0;
      std::from_chars(line.data() + (colon + 1), line.data() + line.size(), number);
      // nvcc's stubs lie in files that are gone.
      if (number > 0 && !is_library_header(source) && source.find("cudafe1") == std::string::npos) {
        return source_place::in(source, number);
      }
    }
  }
  return {};
}

}  // namespace cuvette::detail::simt
