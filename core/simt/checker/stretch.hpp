#pragma once

#include "simt/checker/shadow.hpp"
#include "simt/events.hpp"

namespace cuvette::detail::simt {

/// What stamps alone tell of the order of accesses, for one block at one moment. These have no
/// branches, so that loops over them become vector code.
struct horizon {
  stamp oldest;   ///< that counts
  stamp own;      ///< from here on, stamps are this block's
  stamp barrier;  ///< the first after its latest barrier

  static bool is_same_thread(stamp earlier, stamp now) {
    return (earlier & (stamp_thread | stamp_asynchronous)) == (now & stamp_thread);
  }

  bool is_before(stamp earlier, stamp now) const {
    const bool behind_barrier = (earlier < barrier) & ((earlier & stamp_asynchronous) == 0);
    return (earlier < oldest) |
           ((earlier >= own) & (behind_barrier | is_same_thread(earlier, now)));
  }

  /// How much synchronization it takes to be ordered after it: a warp's, a block's or the grid's.
  stamp distance(stamp earlier, stamp now) const {
    const auto far = static_cast<stamp>((earlier < own) | ((earlier & stamp_asynchronous) != 0));
    const stamp apart =
        (1 + static_cast<stamp>(((earlier ^ now) & stamp_thread) >= warp_size)) | (3 & -far);
    return apart & (static_cast<stamp>(is_before(earlier, now)) - 1);
  }
};

/// Cells of one page, which lanes take one after another.
struct stretch {
  shadow_page& page;
  std::size_t first, count;
  horizon order;
  stamp now;  ///< of the first lane
  int shift;  ///< a lane has 1 << shift cells
};

/// These record a weak access, and return true, if all earlier ones are plainly before it. A load
/// must find its cells written, unless they were so before the launch.
bool load_stretch(const stretch& cells, bool was_written);
bool store_stretch(const stretch& cells);

}  // namespace cuvette::detail::simt
