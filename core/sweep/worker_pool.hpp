#pragma once

#include "sweep/dispatcher.hpp"
#include "sweep/programs.hpp"

namespace cuvette::detail {

enum class backend_choice : std::uint8_t { automatic, gpu, cpu };

struct laboratory_options {
  sources experiments{};
  backend_choice backend = backend_choice::automatic;
  bool instrumented = false;  ///< on the CPU, the build whose accesses are watched
  std::string devices{};      ///< "0,2" or "all", among those that CUDA_VISIBLE_DEVICES leaves
  worker_output output = worker_output::inherited;
};

/// A backend that has been chosen, with a worker ready on each of its devices.
struct laboratory {
  /// Throws `usage_error` if a GPU was demanded and none can be used.
  explicit laboratory(const laboratory_options& options);

  /// Lets the workers exit in good order.
  void close();

  std::vector<station> stations;
  std::vector<experiment_info> catalog;
  run_context context;
  std::string why_no_gpu;  ///< if `automatic` fell back to the CPU
};

/// The values of CUDA_VISIBLE_DEVICES that give a worker each of `devices`. `visible` is that
/// variable's own value, if it is set. For "all", there may be more values than devices.
std::vector<std::string> device_masks(const std::string& devices, const char* visible);

}  // namespace cuvette::detail
