#include "simt/checker/shadow.hpp"

namespace cuvette::detail::simt {

void shadow_page::allocate(role plane) {
  owned_[plane] = std::make_unique<stamp[]>(bytes >> shift_);
  planes_[plane] = owned_[plane].get();
}

void shadow_page::halve_cells() {
  --shift_;
  for (const role plane : {write, read, far_read, update, far_update}) {
    const std::unique_ptr<stamp[]> coarse = std::move(owned_[plane]);
    if (!coarse) continue;
    allocate(plane);
    for (std::size_t cell = 0; cell < bytes >> shift_; ++cell)
      owned_[plane][cell] = coarse[cell / 2];
  }
}

}  // namespace cuvette::detail::simt
