// Both backends are held to one exact formula, within the precision that the manual gives.

#include <cuvette/texture.cuh>

#include <algorithm>

#include "base/hash.hpp"
#include "support/device.hpp"

using namespace cuvette;

namespace {

constexpr int width = 13;
constexpr int height = 7;

float random_unit(std::uint64_t key, std::uint64_t i) {
  return static_cast<float>(detail::base::random_bits(key, i) >> 40) * 0x1p-24F;
}

double exact(const std::vector<float>& texels, int rows, texture_options options, float2 at) {
  const auto texel = [&](double x, double y) {
    const auto inside = [&](double coordinate, int size) {
      const int i = static_cast<int>(std::floor(coordinate));
      return options.address == address_mode::wrap ? (i % size + size) % size
                                                   : std::clamp(i, 0, size - 1);
    };
    return texels[inside(y, rows) * width + inside(x, width)];
  };
  if (options.filter == filter_mode::point) return texel(at.x, at.y);
  const double x = at.x - 0.5;
  const double y = at.y - 0.5;
  const double a = x - std::floor(x);
  const double b = y - std::floor(y);
  return (1 - b) * ((1 - a) * texel(x, y) + a * texel(x + 1, y)) +
         b * ((1 - a) * texel(x, y + 1) + a * texel(x + 1, y + 1));
}

template <int Dimensions>
__global__ void sample_all(texture_view<float, Dimensions> image, span<const float2> places,
                           span<float> out) {
  const std::size_t i = thread_index();
  if constexpr (Dimensions == 1) {
    out[i] = image.sample(places[i].x);
  } else {
    out[i] = image.sample(places[i].x, places[i].y);
  }
}

template <int Dimensions>
double worst_error(texture_options options) {
  const int rows = Dimensions == 1 ? 1 : height;
  std::vector<float> texels(std::size_t{width} * rows);
  for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = random_unit(1, i);
  std::vector<float2> places(4096);
  for (std::size_t i = 0; i < places.size(); ++i) {
    // Half of them on the texels' edges, where a rounding error takes the wrong one.
    const auto along = [&](std::uint64_t key, float size) {
      return std::floor((3 * random_unit(key, i) - 1) * size) +
             (i % 2 == 0 ? 0 : 0.99F * random_unit(key + 9, i));
    };
    places[i] = {along(2, width), along(3, height)};
  }
  const texture<float, Dimensions> image(texels, {width, rows}, options);
  const buffer<float2> on_device(places);
  buffer<float> out(places.size());
  const geometry shape{.grid = 16, .block = 256};
  launch(sample_all<Dimensions>, shape, image, on_device, out);
  const std::vector<float> got = on_host(out);
  double worst = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double error = std::fabs(got[i] - exact(texels, rows, options, places[i]));
    worst = std::isnan(error) ? 1 : std::max(worst, error);
  }
  return worst;
}

}  // namespace

TEST_CASE(
    "point sampling is exact, and linear sampling within 1/256 of the texels' range an axis") {
  if (!has_device()) return;
  for (const address_mode address : {address_mode::clamp, address_mode::wrap}) {
    CHECK(worst_error<1>({filter_mode::point, address}) == 0);
    CHECK(worst_error<2>({filter_mode::point, address}) == 0);
    CHECK(worst_error<1>({filter_mode::linear, address}) <= 1.0 / 256);
    CHECK(worst_error<2>({filter_mode::linear, address}) <= 2.0 / 256);
  }
}

TEST_CASE("a texture of the wrong size is refused") {
  const std::vector<float> texels(6);
  check_mentions(thrown<usage_error>([&] { return texture<float, 2>(texels, {2, 4}); }),
                 "needs 8 texels, not 6");
  check_mentions(thrown<launch_error>([&] { return texture<float, 1>(texels, {3, 2}); }),
                 "cannot be 3x2");
}
