#pragma once

#include <cuvette/kernel.cuh>
#include <cuvette/texture.hpp>

namespace cuvette {

#if CUVETTE_GPU

namespace detail {

/// CUDA wraps only normalized coordinates, which it cuts to 21 bits. So a point is moved to the
/// middle of its texel, or a whole coordinate would fall into the texel before.
__device__ inline float texture_coordinate(float x, int size, texture_options options) {
  if (options.address != address_mode::wrap) return x;
  const auto side = static_cast<float>(size);
  return options.filter == filter_mode::linear ? x / side : (fmodf(floorf(x), side) + 0.5F) / side;
}

}  // namespace detail

template <class T, int Dimensions>
__device__ T texture_view<T, Dimensions>::sample(float x) const {
  static_assert(Dimensions == 1, "cuvette: a 2-D texture is sampled at (x, y)");
  return tex1D<T>(object_, detail::texture_coordinate(x, width_, options_));
}

template <class T, int Dimensions>
__device__ T texture_view<T, Dimensions>::sample(float x, float y) const {
  static_assert(Dimensions == 2, "cuvette: a 1-D texture is sampled at (x)");
  return tex2D<T>(object_, detail::texture_coordinate(x, width_, options_),
                  detail::texture_coordinate(y, height_, options_));
}

#else

namespace detail {

/// The two texels along one axis that a sample mixes, and the weight of the second.
struct texel_pair {
  int index[2];
  float weight;
};

inline texel_pair find_texels(float coordinate, int size, texture_options options) {
  const bool linear = options.filter == filter_mode::linear;
  const double place =
      std::isnan(coordinate) ? 0 : std::fmin(std::fmax(coordinate, -0x1p40), 0x1p40);
  // The hardware's weights have eight bits.
  const double shifted = linear ? std::round((place - 0.5) * 256) / 256 : place;
  const auto first = static_cast<std::int64_t>(std::floor(shifted));
  const auto inside = [&](std::int64_t i) {
    return static_cast<int>(options.address == address_mode::wrap ? (i % size + size) % size
                                                                  : min(max(i, 0), size - 1));
  };
  return {{inside(first), inside(first + 1)},
          linear ? static_cast<float>(shifted - static_cast<double>(first)) : 0};
}

template <class T>
T blend_texels(std::uint64_t object, int width, texel_pair x, texel_pair y) {
  constexpr std::size_t channels = channels_of<T>;
  const auto* texels = reinterpret_cast<const float*>(object);  // NOLINT(performance-no-int-to-ptr)
  float sum[channels] = {};
  for (int corner = 0; corner < 4; ++corner) {
    const float weight =
        (corner % 2 == 1 ? x.weight : 1 - x.weight) * (corner / 2 == 1 ? y.weight : 1 - y.weight);
    const std::size_t texel =
        static_cast<std::size_t>(y.index[corner / 2]) * width + x.index[corner % 2];
    for (std::size_t c = 0; c < channels && weight != 0; ++c)
      sum[c] += weight * texels[texel * channels + c];
  }
  return __builtin_bit_cast(T, sum);
}

}  // namespace detail

template <class T, int Dimensions>
T texture_view<T, Dimensions>::sample(float x) const {
  static_assert(Dimensions == 1, "cuvette: a 2-D texture is sampled at (x, y)");
  return detail::blend_texels<T>(object_, width_, detail::find_texels(x, width_, options_), {});
}

template <class T, int Dimensions>
T texture_view<T, Dimensions>::sample(float x, float y) const {
  static_assert(Dimensions == 2, "cuvette: a 1-D texture is sampled at (x)");
  return detail::blend_texels<T>(object_, width_, detail::find_texels(x, width_, options_),
                                 detail::find_texels(y, height_, options_));
}

#endif

}  // namespace cuvette
