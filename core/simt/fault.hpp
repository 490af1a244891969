#pragma once

#include <cuvette/error.hpp>

#include "results/record_findings.hpp"

// What an executor or the checker throws when it knows the kind of a fault, and perhaps its place.
namespace cuvette::detail::simt {

using results::finding_kind;
using results::source_place;

class fault : public kernel_fault {
 public:
  fault(finding_kind kind, const source_place& place, const std::string& message)
      : kernel_fault(message), found_(results::finding_at(kind, place)) {}
  explicit fault(const results::finding& found) : kernel_fault(found.message), found_(found) {}

  const results::finding& found() const { return found_; }

 private:
  results::finding found_;
};

/// A kernel's own `__trap()` or failed `assert`, which is a crash and no `kernel_fault`.
class trap : public error {
 public:
  trap(const source_place& place, const std::string& message)
      : error(message), found_(results::finding_at(finding_kind::crash, place)) {}
  explicit trap(const results::finding& found) : error(found.message), found_(found) {}

  const results::finding& found() const { return found_; }

 private:
  results::finding found_;
};

/// Something that a GPU would run and the emulation cannot. That is no verdict on a kernel.
class unsupported : public error {
 public:
  using error::error;
};

}  // namespace cuvette::detail::simt
