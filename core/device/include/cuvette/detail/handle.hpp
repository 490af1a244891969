#pragma once

#include <utility>

namespace cuvette::detail {

/// The move-only owner of one resource; `Raw{}` stands for none. It spares experiments <memory>.
template <class Raw, void (*Release)(Raw) noexcept>
class handle {
 public:
  handle() = default;
  explicit handle(Raw raw) : raw_(raw) {}
  handle(handle&& other) noexcept : raw_(std::exchange(other.raw_, Raw{})) {}
  handle& operator=(handle&& other) noexcept {
    handle taken(std::move(other));
    std::swap(raw_, taken.raw_);
    return *this;
  }
  ~handle() {
    if (raw_ != Raw{}) Release(raw_);
  }

  Raw get() const { return raw_; }

 private:
  Raw raw_{};
};

}  // namespace cuvette::detail
