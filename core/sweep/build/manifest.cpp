#include "sweep/build/manifest.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;
namespace {

using names = std::set<std::string>;

constexpr std::uintmax_t largest_read = std::uintmax_t{1} << 19;

/// By content, since checkouts and copies set any time on a file. Libraries, too large to read on
/// each run, go by size and time.
std::string fingerprint(const std::string& path) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  if (missing) return "missing";
  if (size <= largest_read) return fmt::format("{:x}", base::hash_text(base::read_file(path)));
  return fmt::format("{}@{}", size, fs::last_write_time(path).time_since_epoch().count());
}

bool is_library(const std::string& path) {
  return base::matches("*/lib*.a", path) || base::matches("*/lib*.so", path);
}

/// Where the user's own files are looked for, each with a slash at its end.
names own_folders(const sources& from) {
  names folders;
  const auto add = [&](const fs::path& folder) { folders.insert(fs::absolute(folder) / ""); };
  for (const std::string& file : from.files)
    add(fs::absolute(file).lexically_normal().parent_path());
  for (const auto* flags : {&from.compile_flags, &from.link_flags}) {
    for (const std::string& flag : *flags) {
      if (flag.size() > 2 && (flag.starts_with("-I") || flag.starts_with("-L")))
        add(flag.substr(2));
    }
  }
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    for (const std::string& folder : base::split(base::environment(variable), ':')) {
      if (!folder.empty()) add(folder);
    }
  }
  return folders;
}

/// A compiler lists the files that it read, but not the names that it asked for. Those are among
/// the ends of their paths.
void add_possible_names(const std::string& path, names& to) {
  for (std::size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    to.insert(path.substr(slash + 1));
  }
  if (!is_library(path)) return;
  for (const char* kind : {".a", ".so"})
    to.insert(fs::path(path).filename().replace_extension(kind));
}

/// Nor does it list a header that `__has_include` missed.
void add_probed_names(const std::string& text, names& to) {
  constexpr std::string_view probe = "__has_include";
  for (std::size_t at = text.find(probe); at != std::string::npos; at = text.find(probe, at + 1)) {
    const std::size_t first = text.find_first_of("<\"\n", at) + 1;
    to.insert(text.substr(first, text.find_first_of(">\"\n", first) - first));
  }
}

}  // namespace

std::string manifest(const std::vector<std::string>& inputs, const sources& from) {
  const names roots = own_folders(from);
  names searched = roots;
  names wanted;
  std::string text;
  for (const std::string& path : inputs) {
    text += fmt::format("{} {}\n", fingerprint(path), path);
    add_possible_names(path, wanted);
    const auto holds_it = [&](const std::string& root) { return path.starts_with(root); };
    if (is_library(path) || std::ranges::none_of(roots, holds_it) || !fs::exists(path)) continue;
    searched.insert(fs::path(path).remove_filename());  // an include in quotes starts from there
    if (fs::file_size(path) <= largest_read) add_probed_names(base::read_file(path), wanted);
  }
  for (const std::string& folder : searched) {
    // One listing spares asking for thousands of names, which is slow on a network.
    names present{"", ".", ".."};
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
      present.insert(entry.path().filename());
    }
    for (const std::string& name : wanted) {
      const bool possible = present.contains(name.substr(0, name.find('/')));
      if (possible && fs::is_regular_file(folder + name, missing)) text += folder + name + '\n';
    }
  }
  return text;
}

bool changed_since(const std::vector<std::string>& inputs, fs::file_time_type start) {
  return std::ranges::any_of(inputs, [&](const std::string& path) {
    std::error_code missing;
    const auto written = fs::last_write_time(path, missing);
    return !missing && written > start && written <= fs::file_time_type::clock::now();
  });
}

}  // namespace cuvette::detail::sweep
