#include <cuvette/detail/backend.hpp>
#include <cuvette/error.hpp>

#if __has_include(<nvtx3/nvToolsExt.h>)

#include <nvtx3/nvToolsExt.h>

void cuvette::detail::backend::in_profiler_range(const char* name, function_ref<void()> work) {
  struct range {
    explicit range(const char* text) { nvtxRangePushA(text); }
    range(const range&) = delete;
    range& operator=(const range&) = delete;
    ~range() { nvtxRangePop(); }
  };
  const range outer("cuvette");
  const range inner(name);
  work();
  synchronize();
}

#else

void cuvette::detail::backend::in_profiler_range(const char* /*name*/,
                                                 function_ref<void()> /*work*/) {
  throw error("--profile needs NVTX, which the toolkit lacked when Cuvette was built");
}

#endif
