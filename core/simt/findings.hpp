#pragma once

#include <functional>
#include <set>
#include <vector>

#include "simt/fault.hpp"

namespace cuvette::detail::simt {

enum class severity : std::uint8_t { warning, fault, crash, unsupported };

struct logged_finding {
  results::finding found;
  severity weight = severity::fault;

  bool fails() const { return weight != severity::warning && !found.accepted; }
};

/// What the executors have found in this process, until someone takes it: one finding for each
/// kind and line. A line that ends in `// cuvette: allow KIND` has its finding accepted.
class finding_log {
 public:
  static finding_log& instance();

  /// A comment on the `other` line of a race accepts it too.
  void add(finding_kind kind, const source_place& place, const std::string& message,
           severity weight = severity::fault, const source_place& other = {});

  /// For one that a kernel outlives.
  void add(const fault& cause);

  /// For one that ended a launch, and which therefore no comment accepts.
  void add_fatal(results::finding found, const std::string& message, severity weight);

  /// Throws the first finding that fails, as a `fault`, a `trap` or `unsupported`, unless it has
  /// been thrown.
  void raise();

  std::vector<logged_finding> take();

  /// Changes with each `take`.
  std::uint64_t round() const { return round_; }

  std::function<void(const logged_finding&)> listener;

 private:
  void store(const logged_finding& entry);

  std::vector<logged_finding> entries_;
  std::size_t raised_ = 0;
  std::uint64_t round_ = 0;
};

/// Whether a line of source accepts a kind of finding: by its name, or by any words of that.
bool allows(std::string_view source_line, std::string_view kind);

}  // namespace cuvette::detail::simt
