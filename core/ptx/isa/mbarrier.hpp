#pragma once

#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {

/// The running lanes' use of the mbarrier at one address. Its state lies beside its block's memory.
class barrier_use {
 public:
  static constexpr simt::access_form update{simt::memory_operation::atomic_update,
                                            simt::memory_space::shared,
                                            simt::memory_order::relaxed};

  /// A weak store sets it up. Any other use of one that is not set up ends the launch.
  barrier_use(const context& c, const instruction& in, state_space space, u64 address,
              simt::access_form form = update);

  simt::barrier_key key() const { return key_; }
  mbarrier& state() const { return history_->state; }

  // A phase is complete once no arrivals and no bytes are due.
  void arrive(s64 count);
  void leave(s64 count);  ///< arrives, and is not expected again
  void announce(s64 bytes);
  void deliver(s64 bytes);

  /// Whether the latest phase of that parity is complete.
  bool test(u32 parity);

 private:
  void change(s64 arrivals, s64 bytes);
  std::string name() const { return key_.where->place(key_.id, sizeof(mbarrier)); }

  const context& c_;
  const instruction& in_;
  simt::code_site site_;
  simt::barrier_key key_{};
  mbarrier_history* history_;
};

/// Runs `Step(context, instruction, barrier, lane)` for each lane, on the barrier that is the first
/// source.
template <class Step>
handler on_barrier(Step /*lambda*/) {
  return [](context& all, const instruction& in) {
    const warp_access places(all, in, in.source(0), in.offset);
    for_each_lane(all.mask, [&](int lane) {
      const context c = only(all, lane);
      barrier_use barrier(c, in, in.space, places.addresses[lane], in.form);
      Step{}(c, in, barrier, lane);
    });
  };
}

}  // namespace cuvette::detail::ptx
