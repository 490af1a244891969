#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct CUpti_Profiler_Host_Object;  // NOLINT(readability-identifier-naming)

// Defined only if the toolkit has the range profiler.
namespace cuvette::detail::metrics {

/// One of CUPTI's opaque blocks of bytes.
using image = std::vector<std::uint8_t>;

/// As CUPTI takes a list of names.
std::vector<const char*> pointers_to(const std::vector<std::string>& names);

/// What CUPTI knows of a chip's metrics. It needs no GPU. All of it throws `error`.
class chip {
 public:
  /// `name` is such as "GH100". `availability` tells which counters one GPU of that kind offers.
  explicit chip(const std::string& name, image availability = {});

  /// Without their suffixes: "dram__bytes_read".
  std::vector<std::string> base_names() const;

  /// Those of one of `base_names`: ".sum", ".avg.per_second", …
  std::vector<std::string> suffixes_of(const std::string& base_name) const;

  /// Schedules metrics in as few passes as it can, but never in those of an earlier call. After a
  /// failure, CUPTI refuses all others too.
  void add(const std::vector<std::string>& names);

  /// Tells the range profiler what was added.
  image configuration() const;

  /// Computes metrics from the first range of what the profiler has collected.
  std::vector<double> evaluate(const image& collected, const std::vector<std::string>& names) const;

 private:
  struct closer {
    void operator()(CUpti_Profiler_Host_Object* host) const noexcept;
  };
  image availability_;  // CUPTI keeps a pointer to it
  std::unique_ptr<CUpti_Profiler_Host_Object, closer> host_;
};

}  // namespace cuvette::detail::metrics
