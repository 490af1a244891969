#pragma once

#include <cuvette/buffer.hpp>
#include <cuvette/error.hpp>
#include <cuvette/jagged_view.hpp>

#include <algorithm>
#include <vector>

namespace cuvette {

/// Objects on the host, each with scalar `Members` and its own list of `T`. All lists share one
/// pool, so the whole moves to a device in three transfers, with nothing to pack.
template <class Members, class T>
class jagged {
  static_assert(!std::is_same_v<T, bool> && !std::is_same_v<Members, bool>,
                "cuvette: use std::uint8_t, since std::vector<bool> is not contiguous");

 public:
  /// Stays valid as objects and lists grow; a span from `values` does not.
  template <class Owner>
  class basic_object {
   public:
    auto& members() const { return all_->members_[index_]; }
    std::size_t size() const { return slot().size; }
    std::size_t capacity() const { return slot().capacity; }
    auto values() const { return span(all_->values_.data() + slot().offset, size()); }

    /// These two throw `usage_error` for an index past the end.
    T get(std::size_t i) const { return values()[checked(i, size())]; }
    void set(std::size_t i, const T& value) const { values()[checked(i, size())] = value; }

    /// The capacity goes to the device too, where a list can grow up to it.
    void reserve(std::size_t count) const { all_->reserve(index_, count); }

    void resize(std::size_t count) const {
      if (count > capacity()) reserve(std::max(count, std::min(2 * size(), most_values)));
      T* first = values().data();
      if (count > size()) std::fill(first + size(), first + count, T{});
      slot().size = static_cast<std::uint32_t>(count);
    }

    void push_back(T value) const {
      resize(size() + 1);
      set(size() - 1, value);
    }

   private:
    friend jagged;
    basic_object(Owner* all, std::size_t index) : all_(all), index_(checked(index, all->size())) {}
    auto& slot() const { return all_->slots_[index_]; }

    Owner* all_;
    std::size_t index_;
  };

  using object = basic_object<jagged>;

  explicit jagged(std::size_t objects = 0) { resize(objects); }

  std::size_t size() const { return members_.size(); }
  object operator[](std::size_t index) { return {this, index}; }
  basic_object<const jagged> operator[](std::size_t index) const { return {this, index}; }

  /// New objects have `Members{}` and an empty list.
  void resize(std::size_t objects) {
    for (std::size_t i = objects; i < size(); ++i) abandoned_ += slots_[i].capacity;
    slots_.resize(objects);
    members_.resize(objects);
    compact_if_sparse();
  }

  object push_back(Members members) {
    resize(size() + 1);
    members_.back() = members;
    return {this, size() - 1};
  }

 private:
  template <class, class>
  friend class device_jagged;

  static constexpr std::size_t most_values = UINT32_MAX;

  static std::size_t checked(std::size_t index, std::size_t size) {
    if (index < size) return index;
    throw usage_error("index " + std::to_string(index) + " is past a size of " +
                      std::to_string(size));
  }

  void reserve(std::size_t index, std::size_t count) {
    detail::jagged_slot& slot = slots_[index];
    if (count <= slot.capacity) return;
    if (count > most_values) throw usage_error("an object's list holds fewer than 2^32 values");
    const bool last_in_pool = slot.offset + slot.capacity == values_.size();
    const std::size_t offset = last_in_pool ? slot.offset : values_.size();
    values_.resize(offset + count);
    if (!last_in_pool) {
      std::copy_n(values_.data() + slot.offset, slot.size, values_.data() + offset);
      abandoned_ += slot.capacity;
    }
    slot = {offset, slot.size, static_cast<std::uint32_t>(count)};
    compact_if_sparse();
  }

  // Holes would travel to the device. Counting the objects too keeps the cost amortized constant.
  void compact_if_sparse() {
    if (abandoned_ <= (values_.size() + size()) / 4) return;
    std::vector<T> pool(values_.size() - abandoned_);
    std::size_t offset = 0;
    for (detail::jagged_slot& slot : slots_) {
      std::copy_n(values_.data() + slot.offset, slot.size, pool.data() + offset);
      slot.offset = std::exchange(offset, offset + slot.capacity);
    }
    values_ = std::move(pool);
    abandoned_ = 0;
  }

  std::vector<Members> members_;
  std::vector<detail::jagged_slot> slots_;
  std::vector<T> values_;
  std::size_t abandoned_ = 0;  // values in the pool that no list owns
};

/// Owns a copy of a `jagged` in device memory.
template <class Members, class T>
class device_jagged {
 public:
  device_jagged() = default;
  explicit device_jagged(const jagged<Members, T>& objects) { copy_from(objects); }

  std::size_t size() const { return members_.size(); }

  jagged_view<Members, T> view() {
    jagged_view<Members, T> borrowed;
    borrowed.members_ = members_.view();
    borrowed.slots_ = slots_.data();
    borrowed.values_ = values_.data();
    borrowed.overflow_ = overflow_.data();
    return borrowed;
  }
  operator jagged_view<Members, T>() & { return view(); }

  /// Replaces the content, and forgets any overflow. Views stay valid only if no size changes.
  void copy_from(const jagged<Members, T>& objects, stream_view on = {}) {
    upload(members_, objects.members_, on);
    upload(slots_, objects.slots_, on);
    upload(values_, objects.values_, on);
    upload(overflow_, std::vector<std::uint64_t>{0}, on);
    abandoned_ = objects.abandoned_;
  }

  /// Copies everything back, then throws a `cuvette::error` if a list has overflowed.
  void copy_to(jagged<Members, T>& objects, stream_view on = {}) const {
    download(members_, objects.members_, on);
    download(slots_, objects.slots_, on);
    download(values_, objects.values_, on);
    objects.abandoned_ = abandoned_;
    require_no_overflow(on);
  }

  /// Waits for the stream, and throws if a kernel has tried to grow a list past its capacity.
  void require_no_overflow(stream_view on = {}) const {
    std::uint64_t mark = 0;
    if (!overflow_.empty()) overflow_.copy_to(span(&mark, 1), on);
    if (mark == 0) return;
    throw error("a kernel grew the list of object " + std::to_string(mark - 1) +
                " past its capacity; reserve more on the host");
  }

 private:
  template <class U>
  static void upload(buffer<U>& to, const std::vector<U>& from, stream_view on) {
    if (to.size() == from.size()) {
      to.copy_from(from, on);
    } else {
      to = buffer<U>(from);
    }
  }

  template <class U>
  static void download(const buffer<U>& from, std::vector<U>& to, stream_view on) {
    to.resize(from.size());
    from.copy_to(to, on);
  }

  buffer<Members> members_;
  buffer<detail::jagged_slot> slots_;
  buffer<T> values_;
  buffer<std::uint64_t> overflow_;
  std::size_t abandoned_ = 0;
};

}  // namespace cuvette
