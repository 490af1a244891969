#pragma once

#include <cuvette/geometry.hpp>

#include "device/limits.hpp"
#include "simt/fault.hpp"
#include "simt/regions.hpp"

namespace cuvette::detail::simt {

/// All that the checker and the tracer know of a kernel while it runs. Each executor implements it.
class kernel {
 public:
  kernel() = default;
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  virtual ~kernel() = default;

  virtual source_place source_line(code_site site) const = 0;

  /// Whether `site` comes after `other` in the source, once calls are inlined. Copies that
  /// an optimizer made of one place come after each other in neither way.
  virtual bool comes_after(code_site site, code_site other) const = 0;

  /// They may grow during the launch, if the executor learns them by running it.
  virtual backend::kernel_resources resources() const = 0;
};

std::string name_block(const geometry& shape, std::int64_t block);

/// "thread 3 of block (1, 2)", from linear indices.
std::string name_thread(const geometry& shape, std::int64_t block, int thread);

/// "the read by thread 3 of block 1 at scan.cu:41".
std::string describe_access(const kernel& code, const geometry& shape, std::int64_t block,
                            const lane_access& access);

/// The fault of an access that no region holds. `near` is the one that it strayed from, or null.
fault stray_access(const kernel& code, const geometry& shape, std::int64_t block,
                   const lane_access& access, const region* near, const char* remark = "");

/// The same for an address that is no multiple of `access.size`.
fault misaligned_access(const kernel& code, const geometry& shape, std::int64_t block,
                        const lane_access& access, const region* near);

}  // namespace cuvette::detail::simt
