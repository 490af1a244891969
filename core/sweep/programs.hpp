#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/target.hpp"
#include "sweep/build/failure.hpp"

namespace cuvette::detail::sweep {

/// What is shown of a build. Unless that is all, one that has failed is not tried again unchanged.
enum class build_output : std::uint8_t { all, on_success, none };

/// Experiment files to build on demand. With none, the experiments built with Cuvette are meant.
struct sources {
  std::vector<std::string> files{};
  std::vector<std::string> compile_flags{};
  std::vector<std::string> link_flags{};
  std::string architectures{};  ///< such as "80,90a"; by default those of the local GPUs
  std::string suite{};          ///< another set of built-in experiments than the main one
  build_output shown = build_output::all;
  std::string default_architectures{};  ///< for files that name none, in place of the local GPUs'
  bool keep_going = false;              ///< without the files that do not compile
  bool verbose = false;
  std::vector<std::string> needed{};  ///< built-in experiments that will do; none stands for all
};

/// The folder with Cuvette's workers and build scripts, in a build tree or an installation.
std::string support_folder();

/// Lets a program that lies outside an installation find it, from the path of a public header.
void look_beside_header(const char* header);

/// The git revision of the folder of experiment files, as it is now; empty if there is none.
std::string current_revision(const sources& from);

/// Whether Cuvette was built with a CUDA toolkit.
bool has_gpu_support();

struct built_worker {
  std::string program;
  std::vector<std::string> files{};       ///< that went into it
  std::vector<build_failure> failures{};  ///< those that were left out
};

/// Builds the worker first, if need be.
built_worker worker_program(const sources& from, backend::target where);

}  // namespace cuvette::detail::sweep
