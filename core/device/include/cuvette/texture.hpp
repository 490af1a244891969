#pragma once

#include <cuvette/buffer.hpp>

#include <cstdint>

namespace cuvette {

enum class filter_mode : std::uint8_t { point, linear };
enum class address_mode : std::uint8_t { clamp, wrap };

struct texture_options {
  filter_mode filter = filter_mode::point;
  address_mode address = address_mode::clamp;
};

namespace detail {

struct texture_description {
  int dimensions;
  extent size;
  int channels;  ///< floats in a texel
  texture_options options;
};

/// Throws `usage_error` or `launch_error` unless `texels` fill a texture that a GPU can have.
void require_valid_texture(const texture_description& texture, std::size_t texels);

template <class T>
inline constexpr int channels_of = sizeof(T) / 4;  // floats

}  // namespace detail

/// Borrows a texture. Kernels take it by value, and sample it with <cuvette/texture.cuh>.
template <class T, int Dimensions>
class texture_view {
 public:
  /// Coordinates count texels in every mode, and texel i has its centre at i + 0.5.
  CUVETTE_DEVICE T sample(float x) const;
  CUVETTE_DEVICE T sample(float x, float y) const;

  CUVETTE_HOST_DEVICE extent size() const { return {width_, height_}; }

 private:
  template <class, int>
  friend class texture;

  texture_view(std::uint64_t object, extent size, texture_options options)
      : object_(object),
        width_(static_cast<int>(size.x)),
        height_(static_cast<int>(size.y)),
        options_(options) {}

  std::uint64_t object_;
  int width_;
  int height_;
  texture_options options_;
};

/// Owns a read-only 1-D or 2-D image of `float`, `float2` or `float4`.
template <class T, int Dimensions>
class texture {
  static_assert(Dimensions == 1 || Dimensions == 2, "cuvette: a texture has one or two dimensions");
  static_assert(
      std::is_same_v<T, float> || requires {
        requires std::is_same_v<decltype(T::x), float> && (sizeof(T) == 8 || sizeof(T) == 16);
      }, "cuvette: a texel is a float, a float2 or a float4");

 public:
  /// Copies the texels, row after row, from a contiguous range in host or device memory.
  template <detail::range_of<T> Range>
  texture(const Range& texels, extent size, texture_options options = {})
      : size_(size), options_(options) {
    const detail::texture_description description{Dimensions, size, detail::channels_of<T>,
                                                  options};
    detail::require_valid_texture(description, texels.size());
    object_ = owner(detail::backend::create_texture(description, texels.data()));
  }

  extent size() const { return size_; }
  texture_view<T, Dimensions> view() const { return {object_.get(), size_, options_}; }
  operator texture_view<T, Dimensions>() const& { return view(); }
  operator texture_view<T, Dimensions>() && = delete;  // the view would outlive its texture

 private:
  using owner = detail::handle<std::uint64_t, detail::backend::destroy_texture>;

  owner object_;
  extent size_;
  texture_options options_;
};

}  // namespace cuvette
