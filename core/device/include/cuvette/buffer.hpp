#pragma once

#include <cuvette/detail/backend.hpp>
#include <cuvette/span.hpp>
#include <cuvette/stream.hpp>

namespace cuvette {
namespace detail {

using allocation = handle<void*, backend::release>;

/// `count * size`. Throws `launch_error` if that is more than any memory holds.
std::size_t checked_bytes(std::size_t count, std::size_t size);

void require_same_size(std::size_t from, std::size_t to);

template <class Range, class T>
concept range_of = requires(const Range& range) {
  requires std::is_same_v<std::remove_cvref_t<decltype(*range.data())>, T>;
  range.size();
};

}  // namespace detail

/// Queues a copy between spans of equal size, each in host or device memory.
template <class T>
void copy_async(span<const std::type_identity_t<T>> from, span<T> to, stream_view on = {}) {
  detail::require_same_size(from.size(), to.size());
  detail::backend::copy(to.data(), from.data(), to.size_bytes(), on);
}

/// Queues setting every byte of a span in device memory to zero.
template <class T>
void zero_async(span<T> to, stream_view on = {}) {
  detail::backend::set_bytes(to.data(), 0, to.size_bytes(), on);
}

/// Owns an array in device memory. It turns into a `span` or a pointer where a kernel takes one.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>,
                "cuvette: a buffer's elements must be trivially copyable");

 public:
  using value_type = T;

  buffer() = default;

  /// The elements start as zero bytes.
  explicit buffer(std::size_t size) : buffer(size, uninitialized{}) {
    zero_async(view());
    stream_view{}.synchronize();
  }

  /// Copies a contiguous range, such as a `std::vector`, or a `span` in either memory.
  template <detail::range_of<T> Range>
    requires(!std::is_same_v<Range, buffer>)
  explicit buffer(const Range& values) : buffer(values.size(), uninitialized{}) {
    copy_from(values);
  }

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return memory_.get() != nullptr ? size_ : 0; }
  bool empty() const { return size() == 0; }

  span<T> view() { return {data(), size()}; }
  span<const T> view() const { return {data(), size()}; }
  operator span<T>() & { return view(); }
  operator span<const T>() const& { return view(); }
  operator span<const T>() && = delete;  // the view would outlive its memory

  /// Copies from a range of the same size, and waits for that.
  template <detail::range_of<T> Range>
  void copy_from(const Range& values, stream_view on = {}) {
    copy_async({values.data(), values.size()}, view(), on);
    on.synchronize();
  }

  /// Copies into a range of the same size, and waits for that.
  template <class Range>
  void copy_to(Range&& values, stream_view on = {}) const {
    copy_async(view(), span<T>(values.data(), values.size()), on);
    on.synchronize();
  }

  /// A copy on the host: `to<std::vector<float>>()`.
  template <class Container>
  Container to(stream_view on = {}) const {
    Container values(size());
    copy_to(values, on);
    return values;
  }

 private:
  struct uninitialized {};

  buffer(std::size_t size, uninitialized)
      : memory_(detail::backend::allocate(detail::checked_bytes(size, sizeof(T)))), size_(size) {}

  detail::allocation memory_;
  std::size_t size_ = 0;
};

}  // namespace cuvette
