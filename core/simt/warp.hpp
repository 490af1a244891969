#pragma once

#include <array>

#include "simt/events.hpp"

namespace cuvette::detail::simt {

/// The lanes of one warp, as they meet in shuffles, votes and `__syncwarp`.
class warp {
 public:
  struct request {
    warp_operation operation;
    unsigned mask;
    std::uint64_t value;
    int source;
    code_site site;
  };

  void reset(int lanes) {
    live_ = lanes >= 32 ? ~0U : (1U << lanes) - 1;
    waiting_ = 0;
  }

  void exit(int lane) { live_ &= ~(1U << lane); }

  void arrive(int lane, const request& what) {
    requests_[lane] = what;
    waiting_ |= 1U << lane;
  }

  /// Completes the operation that `lane` waits in, if every live lane of its mask has arrived.
  /// Returns the lanes that took part, or 0. `settled` says that no other lane can arrive.
  unsigned complete(int lane, bool settled);

  unsigned waiting() const { return waiting_; }
  const request& request_of(int lane) const { return requests_[lane]; }
  /// Whether `other` took part in the latest operation of `lane`.
  bool met_with(int lane, int other) const { return (parties_[lane] >> other & 1) != 0; }
  std::uint64_t result_of(int lane) const { return results_[lane]; }

 private:
  std::uint64_t evaluate(int lane, unsigned lanes) const;

  unsigned live_ = 0;
  unsigned waiting_ = 0;
  std::array<request, 32> requests_{};
  std::array<std::uint64_t, 32> results_{};
  std::array<unsigned, 32> parties_{};
};

}  // namespace cuvette::detail::simt
