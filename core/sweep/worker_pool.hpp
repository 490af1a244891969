#pragma once

#include <cuvette/error.hpp>

#include "sweep/dispatcher.hpp"
#include "sweep/programs.hpp"

namespace cuvette::detail::sweep {

/// A GPU was demanded, and none can be used.
class no_gpu_error : public usage_error {
 public:
  using usage_error::usage_error;
};

struct pool_options {
  sources experiments{};
  std::optional<backend::target> where{};  ///< without one, the first there is of gpu, ptx and cpu
  std::string devices{};  ///< "0,2" or "all", among those that CUDA_VISIBLE_DEVICES leaves
  worker_output output = worker_output::inherited;
  std::size_t jobs = 0;  ///< workers that check or trace side by side; 0 for one a core
};

/// A target that has been chosen, with a worker ready on each of its devices.
struct worker_pool {
  /// `mode` decides which build of a worker it takes. May throw `no_gpu_error`.
  worker_pool(pool_options options, results::run_mode mode);

  void close();

  pool_options origin;  ///< with only the files that compiled
  std::vector<build_failure> failures;
  std::vector<worker_slot> slots;
  std::vector<cases::experiment_info> catalog;
  results::run_context context;
  std::string why_no_gpu;  ///< if it fell back to an emulation
};

/// Why this machine has no GPU to use; empty if it has one. A GPU or a worker that fails is no such
/// reason, and is thrown.
std::string lack_of_gpu();

/// Why the ptx backend cannot be used here; empty if it can.
std::string lack_of_ptx();

/// Builds a worker if all the files compile for it, and otherwise says nothing.
std::optional<built_worker> try_build(sources experiments, backend::target where);

struct listed_catalog {
  std::vector<cases::experiment_info> experiments;
  std::vector<build_failure> failures;
};

/// The experiments of some sources, found without opening a device. Without a target, it takes
/// whichever compiler can read them.
listed_catalog read_catalog(const pool_options& options);

/// The values of CUDA_VISIBLE_DEVICES that give a worker each of `devices`. `visible` is that
/// variable's own value, if it is set. For "all", there may be more values than devices.
std::vector<std::string> device_masks(const std::string& devices, const char* visible);

}  // namespace cuvette::detail::sweep
