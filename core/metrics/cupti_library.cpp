#include "metrics/cupti_library.hpp"

#include <cuvette/error.hpp>

#ifdef CUVETTE_CUPTI_FOLDER
#include <cuda.h>
#endif

#include <filesystem>

#include "base/text.hpp"

namespace cuvette::detail::metrics {
namespace {

/// By number, since older toolkits lack some of these names of `CUptiResult`.
const char* cause_of(int status) {
  switch (status) {
    case 26:
      return "another program is using them";
    case 35:
    case 40:
      return "the driver permits them to administrators alone; run with CAP_SYS_ADMIN, or load it "
             "with NVreg_RestrictProfilingToAdminUsers=0";
    case 39:
      return "a profiler has taken CUPTI";
    case 27:
    case 33:
    case 41:
    case 42:
    case 43:
    case 44:
    case 45:
      return "CUPTI does not support this GPU, or the way in which it is shared";
    default:
      return "CUPTI failed";
  }
}

/// CUPTI opens these by their bare names, and so misses them in its own folder, unless that is on
/// the search path. Once they are loaded, their names find them.
bool load_helpers_beside(int (*cupti_function)(void*)) {
  Dl_info place{};
  if (dladdr(reinterpret_cast<void*>(cupti_function), &place) == 0)
    throw error("CUPTI's folder cannot be found");
  for (const char* file : {"libnvperf_host.so", "libnvperf_target.so"}) {
    if (!base::shared_library{std::filesystem::path(place.dli_fname).replace_filename(file), file})
      throw error(fmt::format("CUPTI is installed without its {}", file));
  }
  return true;
}

}  // namespace

const base::shared_library& cupti_library() {
#ifdef CUVETTE_CUPTI_FOLDER
  // Only the major version that we were compiled for has the same records.
  const std::string file = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
  // A GPU worker's own search path has the folder of the toolkit that it was linked with.
  static const base::shared_library only{file, CUVETTE_CUPTI_FOLDER "/" + file,
                                         "/usr/local/cuda/extras/CUPTI/lib64/" + file,
                                         "/usr/local/cuda/lib64/" + file};
#else
  static const base::shared_library only(std::initializer_list<std::string>{});
#endif
  return only;
}

void call_cupti(const char* function, void* parameters) {
  if (!cupti_library()) throw error("CUPTI is not installed");
  auto* const found = cupti_library().find<int(void*)>(function);
  if (found == nullptr) throw error("the installed CUPTI is older than that of CUDA 12.6");
  [[maybe_unused]] static const bool has_helpers = load_helpers_beside(found);
  if (const int status = found(parameters); status != 0)
    throw error(fmt::format("{} (error {} in {})", cause_of(status), status, function));
}

}  // namespace cuvette::detail::metrics
