#pragma once

#include <functional>

#include "simt/kernel.hpp"

// A kernel that no executor runs: a test sends its events itself.
namespace made_up {

using namespace cuvette::detail::simt;

inline constexpr std::uintptr_t buffer = 0x10'0000;  // "data", of 4096 floats
inline constexpr std::uintptr_t tile = 0;            // "tile", of 1024 floats in shared memory
inline constexpr unsigned all_lanes = 0xFFFF'FFFF;

/// Its sites are its line numbers.
class test_kernel final : public kernel {
 public:
  source_place source_line(code_site site) const override { return {"k.ptx", site}; }
  bool comes_after(code_site site, code_site other) const override { return site > other; }
  cuvette::detail::backend::kernel_resources resources() const override {
    return {.static_shared_bytes = 4096};
  }
};

inline const region data_region{buffer, 16384, region_kind::buffer, "data", 4};
inline const region tile_region{tile, 4096, region_kind::static_shared, "tile", 4};

inline constexpr access_form load{};
inline constexpr access_form store{.operation = memory_operation::store};
inline constexpr access_form shared_load{.space = memory_space::shared};
inline constexpr access_form shared_store{memory_operation::store, memory_space::shared};
inline constexpr access_form atomic_add{.operation = memory_operation::atomic_update,
                                        .order = memory_order::relaxed};

/// Sends one instruction, in which each thread takes the float at `index(thread)`.
inline void send(observer& to, lane_group threads, code_site site, access_form form,
                 const std::function<int(int)>& index, bool same_value = false) {
  lane_addresses addresses{};
  const region& where = form.space == memory_space::shared ? tile_region : data_region;
  threads.for_each_thread(
      [&](int thread) { addresses[thread % warp_size] = where.address + 4 * index(thread); });
  const auto stores_same = [&](int) { return same_value; };
  to.access({threads, site, form, 4, addresses, where, stores_same});
}

inline int own(int thread) { return thread; }
inline int first(int /*thread*/) { return 0; }

}  // namespace made_up
