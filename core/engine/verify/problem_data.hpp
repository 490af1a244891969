#pragma once

#include <set>

#include "base/pages.hpp"
#include "engine/problem.hpp"
#include "engine/verify/guarded_buffer.hpp"
#include "engine/verify/mismatch.hpp"

namespace cuvette::detail::engine {

/// A problem's buffers, on the host and the device, and the verdict on what a launch left in them.
///
/// Nearly every check is a checksum on the device. Only content not seen before comes to the host.
class problem_data {
 public:
  /// Throws `launch_error` if the data does not fit, before touching any of it.
  problem_data(const problem& source, std::uint64_t seed, stream_view on);

  void* device_args() { return device_args_.get(); }

  /// Runs the reference, once for all variants. Returns why it is unusable, or nothing.
  std::string compute_reference();

  bool verifiable() const;
  double least_bytes_moved() const;

  /// The patterns that outputs must start from, a launch for each, to expose unwritten elements.
  std::vector<std::uint64_t> poisons() const;

  /// Queues restoring what a launch both reads and writes.
  void restore();
  void poison_outputs(std::uint64_t pattern);

  /// Notes what `setup` left in scratch space, and returns to that, so that no variant finds
  /// another's work there.
  void keep_scratch();
  void reset_scratch();

  /// Each describes the first flaw found, or returns nothing. Damage is repaired.
  std::string inspect_inputs_and_guards();
  std::string inspect_results(std::uint64_t pattern);

 private:
  struct buffer {
    explicit buffer(const buffer_spec& spec);

    buffer_info info;
    bool own_comparison;
    bool any_order;
    std::optional<tolerance> own_tolerance;
    base::pages initial;
    base::pages expected;
    base::pages got;
    std::optional<guarded_buffer> device;
    allocation pristine;  // on the device: the initial data of a result, or scratch after `setup`
    tolerance allowed;
    std::set<std::uint64_t> accepted;  // checksums of content that is known to be right
  };

  void require_room() const;
  buffer& matching(std::size_t index, const buffer_spec& spec);
  std::uint64_t checksum(const buffer& each) const;
  std::string compare(std::size_t index, std::uint64_t pattern);

  const problem& source_;
  stream_view on_;
  std::vector<buffer> buffers_;
  erased_args device_args_;
  bool poison_is_ambiguous_ = false;
};

}  // namespace cuvette::detail::engine
