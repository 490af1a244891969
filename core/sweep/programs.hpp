#pragma once

#include <string>
#include <vector>

#include "device/target.hpp"

namespace cuvette::detail::sweep {

/// Experiment files to build on demand. With none, the experiments built with Cuvette are meant.
struct sources {
  std::vector<std::string> files{};
  std::vector<std::string> compile_flags{};
  std::vector<std::string> link_flags{};
  std::string suite{};    ///< another set of built-in experiments than the main one
  bool optional = false;  ///< a failed build is kept quiet, and is not tried again unchanged
};

/// The folder with Cuvette's workers and build scripts, in a build tree or an installation.
std::string support_folder();

/// Whether Cuvette was built with a CUDA toolkit.
bool has_gpu_support();

/// The path of a worker program, which is built first if need be.
std::string worker_program(const sources& from, backend::target where);

}  // namespace cuvette::detail::sweep
