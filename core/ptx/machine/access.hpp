#pragma once

#include "ptx/machine/grid.hpp"

namespace cuvette::detail::ptx {

/// One access by each running lane. It finds their bytes, and sees to all that watches memory.
class warp_access {
 public:
  /// Without addresses as yet.
  warp_access(const context& c, const instruction& in)
      : space(in.space), form(in.form), lanes(c.mask), c_(c), in_(in) {
    form.scope = c.launch.scope_for(form.scope);
  }

  /// The lanes' addresses are a register plus an offset, in the instruction's space.
  warp_access(const context& c, const instruction& in, slot base, s64 offset);

  /// Lanes outside their array get a finding and are left out of `lanes`. Throws a `fault` for what
  /// a GPU would stop at.
  void locate(std::size_t size, std::size_t alignment,
              function_ref<bool(int lane)> stores_same = {});

  /// The same for one address of the first running lane. Gives null if it is left out.
  std::byte* locate_one(u64 address, std::size_t size, std::size_t alignment);

  /// The same for pieces of one array, whose elements have `unit` bytes. A piece that was at
  /// `address` lies at that plus the result. Gives none if they are left out. `if_cut` is added to
  /// the finding of a piece in which the array ends.
  std::optional<u64> locate_pieces(std::span<const simt::byte_range> pieces, std::size_t unit,
                                   const char* if_cut = "");

  /// Notes that the lane read what another thread may be about to change.
  void note_poll(int lane) const;

  state_space space;
  simt::access_form form;
  unsigned lanes;
  alignas(64) simt::lane_addresses addresses;  ///< once located, no longer generic ones
  alignas(64) std::array<std::byte*, warp_size> bytes;
  const simt::region* where = nullptr;  ///< of the last lanes located; null for local memory
  block* holder = nullptr;              ///< if that is shared
  bool is_mbarrier = false;
  bool needs_no_fence = false;  ///< across the proxies
  bool is_contiguous = false;   ///< all lanes, one after another

 private:
  struct home {
    const simt::region* near;
    u64 first;  ///< its address as the lanes have it
    u64 size;
    std::byte* bytes;
    u64 lane_stride = 0;
    allocation* owner = nullptr;
    u64 window = 0;
    block* holder = nullptr;
  };

  home find(u64 address);
  home find_shared(u64 address, u64 window) const;
  home find_local(u64 address, u64 window);
  home find_global(u64 address) const;
  void report(unsigned these, const home& found, std::size_t size,
              function_ref<bool(int)> stores_same);
  template <class Runs>
  void note_use(allocation& owner, const Runs& for_each_run) const;
  std::int64_t home_of(const home& found) const;
  void tell(const simt::memory_instruction& whole) const;
  void reject(int lane, const home& found, std::size_t size, std::size_t alignment,
              const char* remark = "") const;

  const context& c_;
  const instruction& in_;
  simt::region local_;
};

/// Throws a `trap` that names the lane, what it did and the line.
[[noreturn]] void crash(const context& c, const instruction& in, int lane, const std::string& deed);

/// Throws a `fault` of some kind in the same way.
[[noreturn]] void fail(const context& c, const instruction& in, simt::finding_kind kind,
                       const std::string& deed);

/// The context of one lane.
inline context only(context c, int lane) {
  c.mask = 1U << lane;
  return c;
}

/// Throws `unsupported`, with the line.
[[noreturn]] void refuse_at(const context& c, const instruction& in, const std::string& what);

}  // namespace cuvette::detail::ptx
