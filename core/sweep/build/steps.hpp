#pragma once

#include <cuvette/error.hpp>

#include "sweep/programs.hpp"

namespace cuvette::detail::sweep {

/// There is no CUDA toolkit that could build the files; the message says why.
class no_toolkit_error : public usage_error {
 public:
  using usage_error::usage_error;
};

/// An object or a worker in the cache, or what the tools said in its place.
struct build_product {
  std::string path{};  ///< empty if it could not be made
  std::string checksum{};
  std::string output{};
  bool is_fresh = false;
  bool lacks_experiment = false;
};

struct compiled_file {
  std::string source;                ///< an absolute path
  std::vector<std::string> options;  ///< on its `// cuvette:` lines
  build_product object;
  build_product unoptimized{};  ///< for a check on the ptx backend
};

/// Those on a file's `// cuvette:` lines, with absolute folders. None if one is bad, which
/// compiling the file then reports.
std::vector<std::string> options_in(const std::string& source);

enum class file_kind : std::uint8_t {
  experiment,
  plain,   ///< only compiled to look at
  program  ///< a part of one that has its own `main`
};

/// Compiles and links for one target, unless the cache has a product whose sources, headers, flags,
/// libraries and compilers are unchanged. It leaves showing a failure to its caller.
class builder {
 public:
  /// Throws `usage_error` if a file cannot be read or a compiler is missing.
  builder(sources from, backend::target where);

  /// Each of the files once, side by side.
  std::vector<compiled_file> compile_all(file_kind kind = file_kind::experiment) const;
  compiled_file compile(const std::string& source, file_kind kind) const;
  build_product link(const std::vector<compiled_file>& files,
                     file_kind kind = file_kind::experiment) const;

 private:
  compiled_file compile(const std::string& source, file_kind kind, const std::string& flavor) const;

  sources from_;
  std::string flavor_;
  std::string compiled_for_;  // the flavor of its objects
  bool has_twins_;            // without optimization
  std::vector<std::string> tools_;
};

}  // namespace cuvette::detail::sweep
