#include "simt/regions.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace cuvette::detail::simt {

std::size_t region::distance_to(std::uintptr_t other) const {
  if (other < address) return address - other;
  return other - address < size ? 0 : other - address - size + 1;
}

std::string region::element(std::uintptr_t where, std::size_t access_size) const {
  const auto unit = static_cast<std::int64_t>(element_size != 0 ? element_size : access_size);
  const auto offset = static_cast<std::int64_t>(where - address);
  const std::string array = (shared() ? "shared " : "") + name;
  if (unit == 0) return fmt::format("byte {} of {}", offset, array);
  return fmt::format("{}[{}]", array, (offset < 0 ? offset - unit + 1 : offset) / unit);
}

region_map::region_map(std::vector<region> regions) : regions_(std::move(regions)) {
  std::ranges::sort(regions_, {}, &region::address);
}

const region* region_map::nearest(std::uintptr_t address, std::size_t reach) const {
  if (regions_.empty()) return nullptr;
  if (regions_[last_].holds(address, 1)) return &regions_[last_];
  auto best = std::ranges::upper_bound(regions_, address, {}, &region::address);
  if (best == regions_.end() ||
      (best != regions_.begin() && best[-1].distance_to(address) <= best->distance_to(address))) {
    --best;
  }
  last_ = best - regions_.begin();
  return best->distance_to(address) <= reach ? &*best : nullptr;
}

}  // namespace cuvette::detail::simt
