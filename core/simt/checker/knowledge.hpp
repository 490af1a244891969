#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace cuvette::detail::simt {

/// Time advances with each act of synchronization, from 1.
using moment = std::uint64_t;

/// A flag or a barrier, through which threads publish their accesses.
using channel_id = std::uint64_t;

/// The publications that a thread has acquired: for each channel, all up to some time. It is cheap
/// to copy.
///
/// Vector clocks grow with the grid, and this does not. Beyond a few dozen channels it errs towards
/// silence: it forgets the oldest, and counts all publications up to its time as acquired.
class knowledge {
 public:
  knowledge() = default;
  knowledge(channel_id channel, moment time);

  bool empty() const { return !facts_; }
  bool has(channel_id channel, moment time) const;
  void merge(const knowledge& other);

  /// True only of copies.
  bool operator==(const knowledge&) const = default;

 private:
  struct entry {
    channel_id channel;
    moment time;

    bool operator==(const entry&) const = default;
  };
  struct facts {
    std::vector<entry> entries;  // by channel
    moment horizon = 0;

    bool operator==(const facts&) const = default;
  };

  std::shared_ptr<const facts> facts_;
};

}  // namespace cuvette::detail::simt
