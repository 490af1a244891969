#include <algorithm>

#include "simt/checker/checker.hpp"
#include "simt/checker/stretch.hpp"

namespace cuvette::detail::simt {
namespace {

bool needs_value(access_form form) {
  return form.operation != memory_operation::store &&
         form.operation != memory_operation::atomic_exchange;
}

}  // namespace

/// Takes one instruction through the shadow memory. Most of a check's time is spent here, so what
/// is plainly ordered is told from the stamp alone, and only the rest is confronted.
class checker::sweep {
 public:
  using enum shadow_page::role;

  sweep(checker& owner, const memory_instruction& instruction)
      : owner_(owner),
        instruction_(instruction),
        shared_(instruction.form.space == memory_space::shared),
        home_(owner.seat_of(instruction.home)),
        horizon_{.oldest = shared_ ? first_stamp_of(home_.began) : 1,
                 .own = first_stamp_of(
                     shared_ && !owner.has_clusters_ ? home_.began : owner.order_.block_resumed()),
                 .barrier = first_stamp_of(owner.order_.last_barrier() + 1)},
        warp_(owner.stamp_of(instruction.site, instruction.form) |
              instruction.threads.warp * warp_size) {}

  /// Calls the member for each cell of each lane.
  template <void (sweep::*Visit)(shadow_page&, std::size_t)>
  [[gnu::flatten]] void run(unsigned lanes) {
    shadow_memory& shadow = shared_ ? home_.shared : owner_.global_;
    const std::size_t size = instruction_.size;
    for (; lanes != 0; lanes &= lanes - 1) {
      lane_ = std::countr_zero(lanes);
      now_ = warp_ + lane_;
      start_ = address_ = instruction_.addresses[lane_];
      for (const std::uintptr_t end = address_ + size; address_ < end;) {
        shadow_page& page = shadow.page_at(address_);
        page.fit(address_, size);
        (this->*Visit)(page, page.cell_of(address_));
        address_ += page.cell_bytes();
      }
    }
  }

  /// The same for the pieces of one lane.
  template <void (sweep::*Visit)(shadow_page&, std::size_t)>
  [[gnu::flatten]] void run_pieces() {
    shadow_memory& shadow = shared_ ? home_.shared : owner_.global_;
    lane_ = std::countr_zero(instruction_.threads.lanes);
    now_ = warp_ + lane_;
    for (const auto [first, size] : instruction_.pieces) {
      start_ = address_ = first;
      while (address_ < first + size) {
        shadow_page& page = shadow.page_at(address_);
        page.fit(first, size);
        const std::uintptr_t end =
            std::min(first + size, (address_ | (shadow_page::bytes - 1)) + 1);
        for (std::size_t cell = page.cell_of(address_); address_ < end;
             address_ += page.cell_bytes())
          (this->*Visit)(page, cell++);
      }
    }
  }

  /// Of neighbouring lanes that read one address, the first and the last stand for all.
  unsigned outer_readers() {
    const lane_addresses& addresses = instruction_.addresses;
    const unsigned lanes = instruction_.threads.lanes;
    unsigned like_next = 0;
    for_each_lane(lanes & lanes >> 1, [&](int lane) {
      like_next |= unsigned{addresses[lane] == addresses[lane + 1]} << lane;
    });
    const unsigned inner = like_next & like_next << 1;
    owner_.sites_[(warp_ >> stamp_site_shift) % most_sites].folded_lanes |= inner;
    return lanes & ~inner;
  }

  /// For a warp whose lanes follow one another. Returns false if any cell needs a closer look.
  bool run_stretches() {
    const std::size_t size = instruction_.size;
    const std::uintptr_t first = instruction_.addresses[0];
    const std::uintptr_t end = first + size * warp_size;
    const region& where = instruction_.where;
    const bool loads = instruction_.form.reads_only();
    const bool was_written =
        !shared_ && (!loads || where.written == nullptr ||
                     where.written->covers(first - where.address, end - first));
    shadow_memory& shadow = shared_ ? home_.shared : owner_.global_;
    // What is done twice, if a later page fails, does no harm.
    if (!std::has_single_bit(size) || instruction_.form.order != memory_order::weak) return false;
    for (std::uintptr_t at = first; at < end;) {
      shadow_page& page = shadow.page_at(at);
      page.fit(at, size);
      const std::size_t bytes = std::min(end - at, shadow_page::bytes - at % shadow_page::bytes);
      const stretch cells{page,
                          page.cell_of(at),
                          bytes / page.cell_bytes(),
                          horizon_,
                          warp_ + (at - first) / size,
                          std::countr_zero(size / page.cell_bytes())};
      if (page.has(update) || !(loads ? load_stretch(cells, was_written) : store_stretch(cells)))
        return false;
      at += bytes;
    }
    return true;
  }

  void load(shadow_page& page, std::size_t cell) {
    const stamp written = page.get(write, cell);
    if (written < horizon_.oldest && (shared_ || instruction_.where.written != nullptr))
      require_written(page, cell);
    require_after(written);
    if (page.has(update)) require_after_updates(page, cell);
    remember(page, read, far_read, cell);
  }

  void store(shadow_page& page, std::size_t cell) {
    require_after(page.get(write, cell));
    page.set(write, cell, now_);
    if (page.has(update)) require_after_updates(page, cell);
    for (const auto plane : {read, far_read, update, far_update}) {
      if (!page.has(plane)) continue;
      if (plane < update) require_after(page.get(plane, cell));
      page.set(plane, cell, 0);
    }
  }

  void proxy_load(shadow_page& page, std::size_t cell) {
    const stamp written = page.get(write, cell);
    if (written < horizon_.oldest) require_written(page, cell);
    if (written != cleared_) require_after(written);
    if (page.has(update)) require_after_updates(page, cell);
    require_fenced(page, cell);
    // The products of a warpgroup end in order, so its latest read stands for the earlier ones.
    const stamp previous = page.get(read, cell);
    if (instruction_.form.order == memory_order::tensor_core && previous >= horizon_.own &&
        ((previous ^ now_) & (stamp_asynchronous | stamp_thread)) < warpgroup_size) {
      page.set(read, cell, now_);
    } else {
      remember(page, read, far_read, cell);
    }
  }

  void proxy_store(shadow_page& page, std::size_t cell) {
    require_fenced(page, cell);
    store(page, cell);
  }

  void strong_write(shadow_page& page, std::size_t cell) {
    const stamp written = page.get(write, cell);
    if (written < horizon_.oldest && needs_value(instruction_.form)) require_written(page, cell);
    require_after(written);
    for (const auto plane : {read, far_read}) {
      const stamp earlier = page.get(plane, cell);
      require_after(earlier);
      if (instruction_.form.operation == memory_operation::compare_and_swap &&
          is_own_read(earlier)) {
        owner_.suspects_.note_validated(owner_.site_of(earlier).site);
      }
    }
    require_after_updates(page, cell);
    remember(page, update, far_update, cell);
  }

  void land_store(shadow_page& page, std::size_t cell) { page.set(write, cell, now_); }

  void land_load(shadow_page& page, std::size_t cell) {
    for (const auto plane : {read, far_read}) {
      if ((page.get(plane, cell) & stamp_asynchronous) != 0) page.set(plane, cell, now_);
    }
  }

 private:
  bool is_plainly_before(stamp earlier) const { return horizon_.is_before(earlier, now_); }

  /// Or that of a neighbour which stands for it.
  bool is_own_read(stamp earlier) const {
    if (earlier < horizon_.own || ((earlier ^ now_) & stamp_thread) >= warp_size) return false;
    return horizon::is_same_thread(earlier, now_) ||
           (owner_.site_of(earlier).folded_lanes >> lane_ & 1) != 0;
  }

  void require_after(stamp earlier) {
    if (!is_plainly_before(earlier)) owner_.confront(earlier, instruction_, lane_, address_);
  }

  void require_fenced(const shadow_page& page, std::size_t cell) {
    const auto require = [&](stamp earlier) {
      if (earlier >= horizon_.oldest && !instruction_.needs_no_fence)
        owner_.require_proxy_fence(earlier, instruction_, address_);
    };
    if (const stamp written = page.get(write, cell); written != cleared_)
      require(cleared_ = written);
    if (page.has(update)) require(page.get(update, cell));
  }

  [[gnu::noinline]] void require_after_updates(const shadow_page& page, std::size_t cell) {
    const access_form form = instruction_.form;
    if (form.strong() && !(shared_ ? !form.atomic() : owner_.has_narrow_atomics_)) return;
    // A strong read is ordered after the strong writes that it saw, with no fence.
    stamp seen = 0;
    for (const stamp own : {page.get(update, cell), page.get(read, cell)}) {
      if (form.strong() || own < horizon_.oldest || !is_plainly_before(own)) continue;
      const access_form how = owner_.site_of(own).form;
      const bool reads = how.operation != memory_operation::store &&
                         how.operation != memory_operation::atomic_reduction;
      if (reads && (shared_ ? how.atomic() : how.strong() && how.reaches_other_blocks()))
        seen = std::max(seen, own >> stamp_time_shift);
    }
    for (const auto plane : {update, far_update}) {
      if (page.get(plane, cell) >> stamp_time_shift > seen) require_after(page.get(plane, cell));
    }
  }

  [[gnu::noinline]] void require_written(const shadow_page& page, std::size_t cell) {
    const region& where = instruction_.where;
    if (!shared_ && (where.written == nullptr || where.written->contains(address_ - where.address)))
      return;
    // Only the first byte counts, since a copied struct may have padding.
    if (page.get(update, cell) >= horizon_.oldest || address_ != start_ ||
        instruction_.may_read_unwritten) {
      return;
    }
    block_access culprit{owner_.seat_->block, instruction_.of_lane(lane_)};
    culprit.access.address = start_;
    owner_.suspects_.add(suspicion::unwritten, culprit, culprit, where);
  }

  void remember(shadow_page& page, shadow_page::role latest, shadow_page::role far,
                std::size_t cell) {
    const stamp previous = page.get(latest, cell);
    const stamp distance = horizon_.distance(previous, now_);
    if (distance > 0 && distance >= horizon_.distance(page.get(far, cell), now_))
      page.set(far, cell, previous);
    page.set(latest, cell, now_);
  }

  checker& owner_;
  const memory_instruction& instruction_;
  const bool shared_;
  seat& home_;
  const horizon horizon_;
  const stamp warp_;  // of this instruction's lane 0
  int lane_ = 0;
  stamp now_ = 0;
  std::uintptr_t start_ = 0;  // of the lane's access, or of its piece
  std::uintptr_t address_ = 0;
  stamp cleared_ = 0;  // the latest write that the other proxy was held to
};

void checker::record(const memory_instruction& instruction) {
  sweep pass(*this, instruction);
  const access_form form = instruction.form;
  if (!form.strong() && instruction.is_contiguous && pass.run_stretches()) return;
  if (form.by_other_proxy()) {
    form.reads_only() ? pass.run_pieces<&sweep::proxy_load>()
                      : pass.run_pieces<&sweep::proxy_store>();
  } else if (!instruction.pieces.empty()) {
    form.strong() ? pass.run_pieces<&sweep::strong_write>() : pass.run_pieces<&sweep::store>();
  } else if (form.reads_only()) {
    pass.run<&sweep::load>(form.strong() ? instruction.threads.lanes : pass.outer_readers());
  } else if (!form.strong()) {
    pass.run<&sweep::store>(instruction.threads.lanes);
  } else {
    pass.run<&sweep::strong_write>(instruction.threads.lanes);
  }
}

void checker::record_landing(const memory_instruction& copy) {
  sweep pass(*this, copy);
  copy.form.reads_only() ? pass.run<&sweep::land_load>(copy.threads.lanes)
                         : pass.run<&sweep::land_store>(copy.threads.lanes);
}

}  // namespace cuvette::detail::simt
