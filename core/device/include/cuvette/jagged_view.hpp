#pragma once

#include <cuvette/span.hpp>

#include <cassert>
#include <cstdint>

namespace cuvette {
namespace detail {

/// Where one object's list lies in the pool of all values.
struct jagged_slot {
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t capacity = 0;
};

}  // namespace detail

/// Borrows a `device_jagged`. Kernels take it by value; one thread at a time may resize an object.
template <class Members, class T>
class jagged_view {
 public:
  class object {
   public:
    CUVETTE_DEVICE Members& members() const { return all_.members_[index_]; }
    CUVETTE_DEVICE std::size_t size() const { return slot().size; }
    CUVETTE_DEVICE std::size_t capacity() const { return slot().capacity; }
    CUVETTE_DEVICE span<T> values() const { return {all_.values_ + slot().offset, size()}; }

    CUVETTE_DEVICE T get(std::size_t i) const {
      assert(i < size());
      return values()[i];
    }

    CUVETTE_DEVICE void set(std::size_t i, const T& value) const {
      assert(i < size());
      values()[i] = value;
    }

    /// New values are `T{}`. Beyond the capacity, it changes nothing and returns false, and the
    /// next copy to the host throws.
    CUVETTE_DEVICE bool resize(std::size_t count) const {
      if (count > capacity()) {
        *all_.overflow_ = index_ + 1;  // of several, any one will do
        return false;
      }
      for (std::size_t i = size(); i < count; ++i) all_.values_[slot().offset + i] = T{};
      slot().size = static_cast<std::uint32_t>(count);
      return true;
    }

    CUVETTE_DEVICE bool push_back(const T& value) const {
      if (!resize(size() + 1)) return false;
      set(size() - 1, value);
      return true;
    }

   private:
    friend jagged_view;
    CUVETTE_DEVICE object(const jagged_view& all, std::size_t index) : all_(all), index_(index) {}
    CUVETTE_DEVICE detail::jagged_slot& slot() const { return all_.slots_[index_]; }

    jagged_view all_;
    std::size_t index_;
  };

  CUVETTE_HOST_DEVICE std::size_t size() const { return members_.size(); }
  CUVETTE_DEVICE object operator[](std::size_t index) const { return {*this, index}; }

 private:
  template <class, class>
  friend class device_jagged;

  span<Members> members_;
  detail::jagged_slot* slots_ = nullptr;
  T* values_ = nullptr;
  volatile std::uint64_t* overflow_ = nullptr;
};

}  // namespace cuvette
